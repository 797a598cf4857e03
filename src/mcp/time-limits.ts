/** The stages of a call's deadline, in milliseconds from its arrival. Hosts give up after 60 seconds. */
export const TIME_LIMITS = {
  /** A tool that can give a partial answer stops reading, and says what it has. */
  wrapUp: 45_000,
  /** The call's signal fires, which ends every request, queue and pause. */
  abort: 47_000,
  /** The call is answered without its tool, which is waiting on something that takes no signal. */
  abandon: 49_000,
};
