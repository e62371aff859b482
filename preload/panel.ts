import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { PanelBridge, PanelUpdate } from '#app/contract/panel.ts';

const bridge: PanelBridge = {
  send: (command, input) => ipcRenderer.invoke('panel:command', { command, input }),
  follow(listener) {
    ipcRenderer.on('panel:update', (_event, update: PanelUpdate) => listener(update));
    ipcRenderer.send('panel:follow');
  },
  pathOf: (file) => webUtils.getPathForFile(file as File),
};

contextBridge.exposeInMainWorld('perch', bridge);
