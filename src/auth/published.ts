/** A published client's id is the address of its metadata document. Registration never gives out such an id. */
export const isPublished = (clientId: string) => /^https:/i.test(clientId);
