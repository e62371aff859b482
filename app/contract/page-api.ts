import type { ActingApi } from './page-acting.ts';
import type { LoadingApi } from './page-loading.ts';
import type { ReadingApi } from './page-reading.ts';
import type { RecipesApi } from './page-recipes.ts';
import type { SecretsApi } from './page-secrets.ts';
import type { SignInApi } from './page-sign-in.ts';
import type { TransferApi } from './page-transfer.ts';

/** Everything that the main process can call in a frame's page script, except for giving input. */
export type PageApi = LoadingApi & ReadingApi & ActingApi & SecretsApi & TransferApi & RecipesApi & SignInApi;
