export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export const rounded = (value: number, digits = 1) => Number(value.toFixed(digits));
