import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { TabView } from '#app/contract/sessions.ts';
import { Icon } from '#renderer/icon.tsx';
import { send } from '../store.ts';

interface Props {
  tab: TabView;
  /** The rest between one picture's arrival and the request for the next. */
  restMs: number;
  alt: string;
}

/** A picture that keeps itself current, but only while the person can see it. */
export function TabPicture({ tab, restMs, alt }: Props): VNode {
  const frame = useRef<HTMLSpanElement>(null);
  const [seen, setSeen] = useState(false);
  const [picture, setPicture] = useState<string>();

  useEffect(() => {
    let inView = false;
    const update = (): void => setSeen(inView && !document.hidden);
    const observer = new IntersectionObserver((entries) => {
      inView = entries.at(-1)?.isIntersecting ?? false;
      update();
    });
    if (frame.current) observer.observe(frame.current);
    document.addEventListener('visibilitychange', update);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', update);
    };
  }, []);

  useEffect(() => {
    if (!seen) return undefined;
    let stopped = false;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const take = async (): Promise<void> => {
      const widthPx = Math.round(Math.min(1600, Math.max(160, (frame.current?.clientWidth ?? 0) * devicePixelRatio)));
      // A page between two documents has no picture. The last one stays until there is another.
      const taken = await send('tabs.picture', { tab: tab.id, widthPx }).catch(() => undefined);
      if (stopped) return;
      if (taken) setPicture(taken);
      timer = setTimeout(() => void take(), restMs);
    };
    void take();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [seen, tab.id, tab.url, restMs]);

  return (
    <span class="picture" ref={frame}>
      {picture ? <img src={picture} alt={alt} draggable={false} /> : <Icon name="sessions" />}
    </span>
  );
}
