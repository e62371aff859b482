import { contextBridge, ipcRenderer } from 'electron';
import type { BarBridge, BarState } from '#app/contract/hand-over.ts';

const bridge: BarBridge = {
  send: (message) => ipcRenderer.send('bar:message', message),
  follow(listener) {
    ipcRenderer.on('bar:state', (_event, state: BarState) => listener(state));
    bridge.send({ do: 'follow' });
  },
};

contextBridge.exposeInMainWorld('bar', bridge);
