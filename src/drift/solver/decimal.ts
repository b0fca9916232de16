/** A number as JSON writes it, `digits × 10^exponent`. Unlike with doubles, 0.3 is then a multiple of 0.1. */
export interface Decimal {
  digits: bigint;
  exponent: number;
}

export function toDecimal(value: number): Decimal {
  const [mantissa = '', exponent] = value.toExponential().split('e');
  return {
    digits: BigInt(mantissa.replace('.', '')),
    exponent: Number(exponent) - (mantissa.split('.')[1]?.length ?? 0),
  };
}

export function times(count: bigint, { digits, exponent }: Decimal): number {
  return Number(`${count * digits}e${exponent}`);
}

function onOneScale(a: Decimal, b: Decimal): [bigint, bigint, number] {
  const exponent = Math.min(a.exponent, b.exponent);
  return [a.digits * 10n ** BigInt(a.exponent - exponent), b.digits * 10n ** BigInt(b.exponent - exponent), exponent];
}

export function divides(divisor: Decimal, value: Decimal): boolean {
  const [a, b] = onOneScale(value, divisor);
  return a % b === 0n;
}

export function isMultiple(value: number, of: number): boolean {
  return of === 1 ? Number.isInteger(value) : Number.isFinite(value) && divides(toDecimal(of), toDecimal(value));
}

/** Rounded toward zero. */
export function quotient(value: Decimal, divisor: Decimal): bigint {
  const [a, b] = onOneScale(value, divisor);
  return a / b;
}

export function leastCommonMultiple(first: Decimal, second: Decimal): Decimal {
  const [a, b, exponent] = onOneScale(first, second);
  let [divisor, rest] = [a, b];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  return { digits: (a / divisor) * b, exponent };
}
