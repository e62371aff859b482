import { contextBridge, ipcRenderer } from 'electron';
import type { RecorderBridge, RecorderState } from '#app/contract/recording.ts';

const bridge: RecorderBridge = {
  send: (message) => ipcRenderer.send('recorder:message', message),
  follow(listener) {
    ipcRenderer.on('recorder:state', (_event, state: RecorderState) => listener(state));
    bridge.send({ do: 'follow' });
  },
};

// Exposed as `bar`, because the recorder pane reuses the sign-in bar's component to show a page's dialogs.
contextBridge.exposeInMainWorld('bar', bridge);
