import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Listing } from './tokens.ts';

/** A line, or with the other three a span. */
export interface Place {
  file: string;
  line: number;
  column?: number;
  endLine?: number;
  endColumn?: number;
}

export interface Surroundings {
  listings: ReadonlyMap<string, Listing>;
  /** On paper nothing can be opened, so everything is. */
  isPrinting: boolean;
  showSource(place: Place): void;
}

export const SurroundingsContext = createContext<Surroundings>({
  listings: new Map(),
  isPrinting: false,
  showSource() {},
});

export const useSurroundings = () => useContext(SurroundingsContext);
