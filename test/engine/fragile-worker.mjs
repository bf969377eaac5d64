export default async function work({ items }) {
  const hoard = [];
  while (items.includes('memory')) hoard.push(new Array(10_000).fill(0));
  if (items.includes('throw')) throw new Error('thrown');
  if (items.includes('uncaught')) await new Promise(() => setImmediate(() => JSON.parse('{')));
  if (items.includes('slow')) await new Promise((resolve) => setTimeout(resolve, 200));
  if (items.includes('exit')) process.exit(1);
  if (items.includes('pid')) return [process.pid];
  return items.map((item) => `${item} done`);
}
