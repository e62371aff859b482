import type { Site } from './site.ts';
import { bundled } from './widgets.ts';

export const GRID = { rows: 500, columns: 20 };

/** An ag-grid, `#grid`, with its first column pinned. The cell in row 7 of column C3 holds `r7c3`. */
export function gridPage(site: Site) {
  const script = `import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
    ModuleRegistry.registerModules([AllCommunityModule]);
    const columns = Array.from({ length: ${GRID.columns} }, (_, index) => index + 1);
    createGrid(document.getElementById('grid'), {
      columnDefs: columns.map((column) => ({ field: 'C' + column, headerName: 'C' + column, pinned: column === 1, sort: null })),
      rowData: Array.from({ length: ${GRID.rows} }, (_, row) =>
        Object.fromEntries(columns.map((column) => ['C' + column, 'r' + (row + 1) + 'c' + column]))),
    });`;
  return site.page(
    `<!doctype html><html lang=en><title>Grid</title>${bundled(site, script)}<div id=grid style="height:500px;width:1000px"></div>`,
  );
}
