import type { Random } from '../../src/core/random.ts';
import { either, type Grammar, generate, pick } from './grammar.ts';

/** Braces enclose one label: `:` places it and `@` pushes it. `@any` pushes some label, and `byte` is any byte. */
const EVM: Grammar = {
  program: ['6080604052 #function #function* #step* #end'],
  function: ['{ 5f35 60e0 1c 63 byte byte byte byte 14 15 @ 57 #step #step* #end : }'],
  step: either(`
    #value #value 55 ¦ #value #value 55 ¦ #value #value 52 ¦ #value #value 5d ¦ #value 50 ¦ #value #value #value 37
    { #value @ 57 #step* : } ¦ { #value @ 57 5f5ffd : } ¦ { : #step* #value @ 57 } ¦ { 33 #value 14 @ 57 5f5ffd : }
    { 5f : #step? 6001 01 80 #value 11 @ 57 50 } ¦ { @ @any 56 : } ¦ { @ 56 { : #step? 56 } : } ¦ #value 56
    #call 50 ¦ { #call @ 57 5f5ffd : } ¦ 5f5f #stack 5050 ¦ byte ¦ #value #value #value a1`),
  call: either('5f5f5f5f #value #value 5a f1 ¦ 5f5f 36 5f #value 5a f4 ¦ 6020 5f #value #value #value 5a fa'),
  value: either(`
    5f ¦ 6001 ¦ 6020 ¦ 6040 ¦ 60 byte ¦ 5f19 ¦ 33 ¦ 32 ¦ 34 ¦ 36 ¦ 42 ¦ 44 ¦ 47 ¦ 3d ¦ 600435 ¦ 5f54 ¦ 80
    #value #unary ¦ #value #unary ¦ #value #value #binary ¦ #value #value #binary ¦ #value #value #binary`),
  unary: either('54 ¦ 51 ¦ 35 ¦ 15 ¦ 19 ¦ 3b ¦ 40 ¦ 5c'),
  binary: either('01 ¦ 02 ¦ 03 ¦ 04 ¦ 05 ¦ 06 ¦ 0a ¦ 0b ¦ 10 ¦ 14 ¦ 16 ¦ 17 ¦ 1a ¦ 1b ¦ 1c ¦ 1d ¦ 20'),
  stack: either('50 ¦ 80 ¦ 82 ¦ 8f ¦ 90 ¦ 91 ¦ 9f'),
  end: either('00 ¦ 00 ¦ #value #value f3 ¦ #value ff ¦ fe ¦ a165627a7a72305820 byte 0029'),
};

const hex = (value: number, bytes: number) => value.toString(16).padStart(2 * bytes, '0');

/** Hex whose jumps mostly land and whose stack mostly balances, which random bytes never do. */
export function generateBytecode(random: Random): string {
  const places: number[] = [];
  const open: number[] = [];
  const pushes: [at: number, label: number | undefined][] = [];
  const parts: string[] = [];
  let size = 0;
  for (const word of generate(EVM, '#program', random).split(/\s+/)) {
    let code = '';
    if (word === '{') open.push(places.push(0) - 1);
    else if (word === '}') open.pop();
    else if (word === ':') [code, places[open[open.length - 1]]] = ['5b', size];
    else if (word.startsWith('@')) {
      code = '610000';
      pushes.push([parts.length, word === '@' ? open.at(-1) : undefined]);
    } else code = word === 'byte' ? hex(random.below(256), 1) : word;
    parts.push(code);
    size += code.length / 2;
  }
  for (const [at, label] of pushes)
    parts[at] = `61${hex(label === undefined ? pick(random, places) : places[label], 2)}`;
  return parts.join('');
}
