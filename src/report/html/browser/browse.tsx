import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { usePaged } from './parts.tsx';

const FIRST_ITEMS = 100;

interface BrowseProps<Item> {
  label: string;
  items: readonly Item[];
  /** The first by default, and when it is not among `items`. */
  chosen: Item | undefined;
  addressOf(item: NoInfer<Item>): string;
  entry(item: Item): ComponentChildren;
  detail(item: Item): ComponentChildren;
}

/** A list beside the chosen item's detail. The list is one tab stop, and the arrow keys move in it. */
export function Browse<Item>({ label, items, chosen, addressOf, entry, detail }: BrowseProps<Item>) {
  const at = Math.max(0, chosen === undefined ? 0 : items.indexOf(chosen));
  const current = items[at];
  const [shown, more] = usePaged(items, Math.max(FIRST_ITEMS, at + 2));
  const list = useRef<HTMLElement>(null);

  useEffect(() => {
    const link = list.current?.querySelector<HTMLElement>('[aria-current]');
    if (list.current?.contains(document.activeElement)) link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: 'nearest' });
  }, [current]);

  const move = (event: KeyboardEvent) => {
    const next = { ArrowDown: items[at + 1], ArrowUp: items[at - 1], Home: items[0] }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    location.replace(addressOf(next));
  };

  if (current === undefined) return <p class="empty">Nothing matches.</p>;
  return (
    <div class="browse">
      <nav ref={list} aria-label={label} onKeyDown={move}>
        {shown.map((item) => (
          <a
            key={addressOf(item)}
            href={addressOf(item)}
            aria-current={item === current ? 'true' : undefined}
            tabIndex={item === current ? 0 : -1}
          >
            {entry(item)}
          </a>
        ))}
        {more}
      </nav>
      <div key={addressOf(current)} class="stack">
        {detail(current)}
      </div>
    </div>
  );
}
