import { TRANSFER_BINDING, type TransferReport } from '#app/contract/page-transfer.ts';
import { report } from '../dom/channel.ts';

type Deed<Report = TransferReport> = Report extends unknown ? Omit<Report, 'origin' | 'activated'> : never;

export function tell(deed: Deed): void {
  report(TRANSFER_BINDING, JSON.stringify({ ...deed, origin, activated: navigator.userActivation.isActive }));
}
