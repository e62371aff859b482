import { TRANSFER_BINDING, type TransferReport } from '#app/contract/page-transfer.ts';
import { report } from '../dom/channel.ts';

type TransferEvent<Report = TransferReport> = Report extends unknown ? Omit<Report, 'origin' | 'activated'> : never;

export function reportTransfer(event: TransferEvent): void {
  report(TRANSFER_BINDING, JSON.stringify({ ...event, origin, activated: navigator.userActivation.isActive }));
}
