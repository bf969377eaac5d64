import type { Event } from './events.ts';
import type { Trace } from './trace.ts';

function detailsOf(event: Event): string {
  switch (event.kind) {
    case 'read':
      return `${event.place}`;
    case 'write':
      return `${event.place} = ${event.value}`;
    case 'call':
      return `${event.form} ${event.target}.${event.name}(${event.arguments.join(', ')})${event.value ? ` value ${event.value}` : ''}`;
    case 'condition':
      return event.required ? `needs ${event.required}` : `on ${event.term}`;
    case 'operation':
      return `${event.term} ${event.overflow}`;
    case 'loop':
      return `until ${event.bound ?? 'unknown'}`;
    case 'selfdestruct':
      return `${event.beneficiary}`;
    default:
      return `${event.name}(${event.arguments.join(', ')})`;
  }
}

/** A trace as text, one event a line, for tests and for authors of rules. */
export function printTrace(trace: Trace): string[] {
  return trace.events.map((event) => `${event.kind} ${detailsOf(event)}`);
}
