import type { Judgement, SessionFile } from '../judge/judgement';
import type { Dispute, Offence } from '../symptoms';
import { counted } from '../words';

export function judgeOffence(_offence: Offence, _file: SessionFile): Judgement | undefined {
  return undefined;
}

export function judgeDispute(dispute: Dispute, _file: SessionFile, offence: Judgement | undefined): Judgement {
  const summary = `Pulled back by ${counted(dispute.run.count, 'correction')}.`;
  return offence ?? { cause: 'unknown', summary, strength: 0.1, facts: {}, marks: [], isWeak: true };
}
