import * as all from './all.ts';
import type { Tool } from './tool.ts';

export const tools: Tool[] = Object.values(all);

export function toolNamed(name: unknown): Tool | undefined {
  return tools.find((tool) => tool.name === name);
}
