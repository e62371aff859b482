import type { PageActor } from '../../../app/core/page-actor.ts';
import type { PageCall } from '../tab/page-call.ts';
import { drag } from './dragging.ts';
import { click, hover, scroll } from './pointer-actions.ts';
import { select } from './selecting.ts';
import { pressKeys, type } from './typing.ts';

export function actorOf(call: PageCall): PageActor {
  return {
    click: (...args) => click(call, ...args),
    type: (...args) => type(call, ...args),
    select: (...args) => select(call, ...args),
    press: (...args) => pressKeys(call, ...args),
    hover: (...args) => hover(call, ...args),
    drag: (...args) => drag(call, ...args),
    scroll: (...args) => scroll(call, ...args),
  };
}
