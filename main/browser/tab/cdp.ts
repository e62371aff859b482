import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { WebContentsView, type Session } from 'electron';

type AnyMethod = keyof ProtocolMapping.Commands;
/** The commands that give a page input. They are typed apart, so that only the `Input` class can send them. */
export type InputMethod = Extract<AnyMethod, `Input.${string}` | 'DOM.setFileInputFiles'>;
export type Method = Exclude<AnyMethod, InputMethod>;
export type Params<Name extends AnyMethod> = ProtocolMapping.Commands[Name]['paramsType'][0];
export type Reply<Name extends AnyMethod> = ProtocolMapping.Commands[Name]['returnType'];

/** The second argument names the session of the cross-site frame or worker that the event came from. */
type Events = { [Name in keyof ProtocolMapping.Events]: [ProtocolMapping.Events[Name][0], string | undefined] };

/**
 * A partition's one debugger, on a view that never loads a page and so has no process. Tabs are reached through it,
 * because Electron 41 reconnects a page's own debugger whenever a frame changes process, and events are lost
 * meanwhile. It runs in-process: no debugging port is ever opened.
 */
export class CdpRouter {
  /** Events of the partition, rather than of one page. */
  readonly events = new EventEmitter<Events>();
  readonly #view: WebContentsView;
  readonly #routes = new Map<string, { page: Cdp; isChild: boolean }>();

  constructor(session: Session) {
    this.#view = new WebContentsView({ webPreferences: { session, sandbox: true, spellcheck: false } });
    this.#view.webContents.debugger.attach();
    this.#view.webContents.debugger.on('message', (_event, method, params, sessionId) => {
      const route = this.#routes.get(sessionId);
      const other = (): string => (params as Protocol.Target.DetachedFromTargetEvent).sessionId;
      if (method === 'Target.detachedFromTarget') this.#routes.delete(other());
      if (!sessionId) (this.events as EventEmitter).emit(method, params);
      if (!route) return;
      if (method === 'Target.attachedToTarget') this.#routes.set(other(), { page: route.page, isChild: true });
      (route.page as EventEmitter).emit(method, params, route.isChild ? sessionId : undefined);
    });
  }

  async send<Name extends Method>(method: Name, params?: Params<Name>, sessionId?: string): Promise<Reply<Name>> {
    return this.#view.webContents.debugger.sendCommand(method, params, sessionId) as Promise<Reply<Name>>;
  }

  async attach(page: Cdp): Promise<string> {
    const { sessionId } = await this.send('Target.attachToTarget', { targetId: page.targetId, flatten: true });
    this.#routes.set(sessionId, { page, isChild: false });
    return sessionId;
  }

  forget(page: Cdp): void {
    for (const [sessionId, route] of this.#routes) if (route.page === page) this.#routes.delete(sessionId);
  }

  close(): void {
    this.#view.webContents.close();
  }
}

/** The DevTools protocol for one page, typed. */
export class Cdp extends EventEmitter<Events> {
  /** Also the id of the page's main frame. */
  readonly targetId: string;
  readonly #router: CdpRouter;
  readonly #sessionId: Promise<string>;

  constructor(router: CdpRouter, targetId: string) {
    super();
    this.targetId = targetId;
    this.#router = router;
    this.#sessionId = router.attach(this);
  }

  /** Many commands never answer while a page is frozen or between documents, so callers bound their wait. */
  async send<Name extends Method>(method: Name, params?: Params<Name>, sessionId?: string): Promise<Reply<Name>> {
    const own = await this.#sessionId;
    return this.#router.send(method, params, sessionId ?? own);
  }
}
