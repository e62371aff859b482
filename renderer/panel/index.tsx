import { render } from 'preact';
import '../theme.css';
import './shell.css';
import './parts/parts.css';
import './sessions/sessions.css';
import './recipes/recipes.css';
import './activity/activity.css';
import './apps/apps.css';
import './settings/settings.css';
import { Shell } from './shell.tsx';
import { VIEWS } from './sidebar.tsx';
import { goTo, subscribe } from './store.ts';

// The Mac's window has no title bar, so the page leaves room for its buttons.
document.documentElement.classList.toggle('mac', navigator.userAgent.includes('Macintosh'));
subscribe(() => render(<Shell />, document.body));
addEventListener('keydown', (event) => {
  const view = (event.metaKey || event.ctrlKey) && (event.key === ',' ? 'settings' : VIEWS[Number(event.key) - 1]);
  if (view) goTo({ view });
});
