/** "São Paulo" as "Sao Paulo". */
export const withoutAccents = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "");
