/** The sizes, rates and waits that docs/reference/limits.md states. */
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
  /** How long a call waits for the user's answer, and how long the question stays open. */
  personWaitMs: 45_000,
  questionMs: 600_000,
  /** How long after an action's answer a write is still attributed to that action. */
  lateWritesMs: 10_000,
  pictureBytes: 120_000,
  keptPictures: 2000,
  callsACaller: 200,
  batchSteps: 25,
  /** The MCP SDKs' own limit. */
  messageMiB: 10,
  typedChars: 1_000_000,
  /** The most page text in one answer, unless the caller asks for more. */
  answerChars: 16_000,
  longestAnswerChars: 100_000,
  /** The most rows or recipe results in one answer. Even with one item more, AI apps pass it on untruncated. */
  listChars: 30_000,
  /** The longest URL in an answer. */
  addressChars: 2000,
  readChars: 10_000_000,
  notesPerAnswer: 5,
  popupsInTenSeconds: 5,
  alertsInTenSeconds: 100,
  downloadsAMinute: 20,
  downloadBytes: 2 * 2 ** 30,
  documentBytes: 64 * 2 ** 20,
  pdfBytes: 50 * 2 ** 20,
  /** The largest download that can be read or shown. */
  fileBytes: 50 * 2 ** 20,
  unpackedBytes: 128 * 2 ** 20,
  fileChars: 60_000_000,
  /** How long a call waits for a file, including queueing; then one parser's limits on time and resident memory. */
  fileMs: 45_000,
  parseMs: 9000,
  fileMemoryMiB: 1024,
  /** The largest table that can be used as a list. */
  tableCells: 2_000_000,
  /** The parser's time limit for a large workbook. */
  workbookMs: 24_000,
  picturePixels: 100_000_000,
  sessions: 200,
  siteTools: 100,
  recipes: 200,
  earlierRecipes: 20,
  recipeSteps: 100,
  recipeBytes: 2 ** 20,
  /** The longest list passed in a call, and the longest from a file or another recipe. */
  recipeItems: 200,
  listItems: 10_000,
  /** How many items a schedule is approved for, unless the user sets another number. */
  scheduledItems: 100,
  listBytes: 8 * 2 ** 20,
  /** Many clients give up on a call after 60 s. */
  recipeRunMs: 50_000,
} as const;
