import type { ActingApi } from './page-acting.ts';
import type { LoadingApi } from './page-loading.ts';
import type { ReadingApi } from './page-reading.ts';
import type { RecipesApi } from './page-recipes.ts';
import type { SecretsApi } from './page-secrets.ts';
import type { SignInApi } from './page-sign-in.ts';
import type { TransferApi } from './page-transfer.ts';

/** What the main process may ask of Perch's script in each frame of a site, short of giving it input. */
export type PageApi = LoadingApi & ReadingApi & ActingApi & SecretsApi & TransferApi & RecipesApi & SignInApi;
