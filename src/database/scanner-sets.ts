// A set of scanners is stored as a number, with one bit for each.
import { SCANNER_NAMES, type ScannerName } from "../scan/scanner.ts";

export type ScannerSet = number;

export function scannerSet(names: readonly ScannerName[]): ScannerSet {
  return names.reduce((set, name) => set | (1 << SCANNER_NAMES.indexOf(name)), 0);
}

export function scannersIn(set: ScannerSet): ScannerName[] {
  return SCANNER_NAMES.filter((name) => hasAll(set, scannerSet([name])));
}

/** As the SQL macro `all_of`. False if no scanner is wanted: what nobody scanned is not clean. */
export function hasAll(set: ScannerSet, wanted: ScannerSet): boolean {
  return wanted > 0 && (set & wanted) === wanted;
}
