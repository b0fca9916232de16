export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
