import { contextBridge, ipcRenderer } from 'electron';
import type { RecorderBridge, RecorderState } from '#app/contract/recording.ts';

const bridge: RecorderBridge = {
  send: (message) => ipcRenderer.send('recorder:message', message),
  follow(listener) {
    ipcRenderer.on('recorder:state', (_event, state: RecorderState) => listener(state));
    bridge.send({ do: 'follow' });
  },
};

// Under the sign-in bar's name, since the pane puts a page's questions with that bar's own component.
contextBridge.exposeInMainWorld('bar', bridge);
