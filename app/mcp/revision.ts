/** Whether a message is of revision 2026-07-28 or later, in which there is no handshake and each names its revision. */
export function isStateless(message: { params?: { _meta?: Record<string, unknown> } } | undefined): boolean {
  return message?.params?._meta?.['io.modelcontextprotocol/protocolVersion'] !== undefined;
}
