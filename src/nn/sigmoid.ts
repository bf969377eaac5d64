export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function softplus(value: number): number {
  return Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));
}

export function logOdds(probability: number): number {
  return Math.log(probability / (1 - probability));
}
