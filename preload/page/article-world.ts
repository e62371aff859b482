/** Added to the isolated world only when an article is asked for, so that no other page pays for loading it. */
import { Readability } from '@mozilla/readability';

Object.assign(globalThis, { Readability });
