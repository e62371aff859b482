/** The sizes, rates and waits that docs/limits.md states. */
export const LIMITS = {
  callMs: 25_000,
  longestCallMs: 300_000,
  /** How long an action waits for its target to exist, be enabled, be uncovered and stop moving. */
  targetMs: 1500,
  /** From an action to its answer, however slow the page that it opens. */
  actionMs: 22_000,
  actionRequestsMs: 3000,
  scriptMs: 10_000,
  /** How long a frozen frame may hold up work on the page around it. */
  sideFrameMs: 500,
  /** How long a call waits for the person's answer, and how long the question does. */
  personWaitMs: 45_000,
  questionMs: 600_000,
  /** For so long after its answer, a write still counts as an action's. */
  lateWritesMs: 10_000,
  pictureBytes: 120_000,
  keptPictures: 2000,
  callsACaller: 200,
  batchSteps: 25,
  /** The MCP SDKs' own limit. */
  messageMiB: 10,
  typedChars: 1_000_000,
  /** The most that one answer holds of a page, unless more is asked for. */
  answerChars: 16_000,
  longestAnswerChars: 100_000,
  /** Of rows, or of a recipe's results. With one more item, it is within what AI apps pass on whole. */
  listChars: 30_000,
  /** Of an address in an answer. */
  addressChars: 2000,
  readChars: 10_000_000,
  notesAnAnswer: 5,
  popupsInTenSeconds: 5,
  alertsInTenSeconds: 100,
  downloadsAMinute: 20,
  downloadBytes: 2 * 2 ** 30,
  documentBytes: 64 * 2 ** 20,
  pdfBytes: 50 * 2 ** 20,
  /** Of a download that is read or shown. */
  fileBytes: 50 * 2 ** 20,
  unpackedBytes: 128 * 2 ** 20,
  fileChars: 60_000_000,
  /** A call's wait for a file, its turn included; and what one parser gets of time and of resident memory. */
  fileMs: 45_000,
  parseMs: 9000,
  fileMemoryMiB: 1024,
  /** Of a table that is used as a list. */
  tableCells: 2_000_000,
  /** The most that a large workbook gets instead. */
  workbookMs: 24_000,
  picturePixels: 100_000_000,
  sessions: 200,
  siteTools: 100,
  recipes: 200,
  earlierRecipes: 20,
  recipeSteps: 100,
  recipeBytes: 2 ** 20,
  /** Of a list in one call, and of one from a file or from another recipe. */
  recipeItems: 200,
  listItems: 10_000,
  /** What a schedule approves, unless the person sets another number. */
  scheduledItems: 100,
  listBytes: 8 * 2 ** 20,
  /** Many clients give up on a call after 60 s. */
  recipeRunMs: 50_000,
} as const;
