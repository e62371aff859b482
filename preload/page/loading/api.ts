import type { LoadingApi } from '../../../app/contract/page-loading.ts';
import { probe, probeAfterFrame, watchDownloads } from './activity.ts';
import { showsSignIn } from './sign-in.ts';

export const loadingApi: LoadingApi = {
  probe: (afterFrame) => (afterFrame ? probeAfterFrame() : probe()),
  showsSignIn,
};

export function startLoading(): void {
  watchDownloads();
}
