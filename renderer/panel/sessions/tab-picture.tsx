import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { TabView } from '#app/contract/sessions.ts';
import { Icon } from '#renderer/icon.tsx';
import { send } from '../store.ts';

interface Props {
  tab: TabView;
  /** The pause between one picture's arrival and the request for the next. */
  intervalMs: number;
  alt: string;
}

/** A screenshot of the tab that refreshes while it is visible. */
export function TabPicture({ tab, intervalMs, alt }: Props): VNode {
  const frame = useRef<HTMLSpanElement>(null);
  const [isVisible, setIsVisible] = useState(false);
  const [picture, setPicture] = useState<string>();

  useEffect(() => {
    let inView = false;
    const update = (): void => setIsVisible(inView && !document.hidden);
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
    if (!isVisible) return undefined;
    let stopped = false;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const take = async (): Promise<void> => {
      const widthPx = Math.round(Math.min(1600, Math.max(160, (frame.current?.clientWidth ?? 0) * devicePixelRatio)));
      // A screenshot can fail during a navigation. The previous one then stays.
      const taken = await send('tabs.picture', { tab: tab.id, widthPx }).catch(() => undefined);
      if (stopped) return;
      if (taken) setPicture(taken);
      timer = setTimeout(() => void take(), intervalMs);
    };
    void take();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [isVisible, tab.id, tab.url, intervalMs]);

  return (
    <span class="picture" ref={frame}>
      {picture ? <img src={picture} alt={alt} draggable={false} /> : <Icon name="sessions" />}
    </span>
  );
}
