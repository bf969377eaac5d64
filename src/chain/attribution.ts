import type { Artifact, Build, Code, SourceSpan } from './artifact.ts';
import type { FrameSteps } from './workload.ts';

/** One executed instruction and the source that it is charged to. */
export type StepVisitor = (span: SourceSpan, gas: number, opcode: number) => void;

function codeOf(build: Build, frame: FrameSteps): { artifact: Artifact; code: Code } | undefined {
  const artifact = build.artifacts.get(frame.artifact ?? '');
  return artifact && { artifact, code: frame.isCreation ? artifact.creation : artifact.runtime };
}

/**
 * Visits each instruction that the build's code ran. A generated helper is charged to the source that ran last before
 * it, which is its caller, and the dispatcher to the contract as a whole. Code that is not in the build, such as a
 * stand-in's, is charged to the instruction that called it.
 */
export function chargeSteps(build: Build, frames: readonly FrameSteps[], visit: StepVisitor): void {
  // A callee comes after its caller, so going backward hands each foreign frame's whole cost up.
  const inherited = frames.map(() => new Map<number, number>());
  for (const [index, frame] of [...frames.entries()].reverse()) {
    if (!frame.caller || codeOf(build, frame)) continue;
    const total = [...frame.costs, ...(inherited[index]?.values() ?? [])].reduce((sum, cost) => sum + cost, 0);
    inherited[frame.caller.frame]?.set(frame.caller.step, total);
  }
  for (const [index, frame] of frames.entries()) {
    const running = codeOf(build, frame);
    if (!running) continue;
    const { artifact, code } = running;
    let charged = artifact.span;
    frame.pcs.forEach((pc, step) => {
      const span = code.spanAt(pc);
      // The IR pipeline says that its helpers come from the contract as a whole.
      if (span && span !== artifact.span) charged = span;
      visit(charged, (frame.costs[step] ?? 0) + (inherited[index]?.get(step) ?? 0), code.bytes[pc] ?? 0);
    });
  }
}

/** The spans of which at least one instruction ran. */
export function executedSpans(build: Build, frames: readonly FrameSteps[]): Set<SourceSpan> {
  const spans = new Set<SourceSpan>();
  chargeSteps(build, frames, (span) => spans.add(span));
  return spans;
}
