/** Conformance scenarios that cannot apply to this server, by reason. Every other scenario is run and must pass. */
export const INAPPLICABLE_SCENARIOS: Record<string, string[]> = {
  "needs one of the suite's own test tools": [
    "tools-call-simple-text",
    "tools-call-image",
    "tools-call-audio",
    "tools-call-embedded-resource",
    "tools-call-mixed-content",
    "tools-call-with-logging",
    "tools-call-error",
    "tools-call-with-progress",
    "tools-call-sampling",
    "tools-call-elicitation",
    "json-schema-2020-12",
    "elicitation-sep1034-defaults",
    "elicitation-sep1330-enums",
    "server-sse-polling",
    "input-required-result-basic-elicitation",
    "input-required-result-basic-sampling",
    "input-required-result-basic-list-roots",
    "input-required-result-request-state",
    "input-required-result-multiple-input-requests",
    "input-required-result-multi-round",
    "input-required-result-missing-input-response",
    "input-required-result-result-type",
    "input-required-result-tampered-state",
    "input-required-result-capability-check",
    "input-required-result-ignore-extra-params",
  ],
  "would pass only because its test tool is unknown": ["input-required-result-validate-input"],
  "needs one of the suite's own test prompts": [
    "prompts-get-simple",
    "prompts-get-with-args",
    "prompts-get-embedded-resource",
    "prompts-get-with-image",
    "input-required-result-non-tool-request",
  ],
  "the server offers no resources": [
    "resources-list",
    "resources-read-text",
    "resources-read-binary",
    "resources-templates-read",
    "resources-subscribe",
    "resources-unsubscribe",
    "sep-2164-resource-not-found",
  ],
  "the server offers no completion or logging": ["completion-complete", "logging-set-level"],
  "no tool takes an argument as a header": ["http-custom-header-server-validation"],
};

/** Single checks that cannot apply, inside scenarios that otherwise do. */
export const INAPPLICABLE_CHECKS: Record<string, string[]> = {
  "needs one of the suite's own test tools": [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
  ],
  "the server offers no resources": [
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
    "sep-2549-resources-read-caching-hints",
  ],
  "the lists of tools and prompts never change": [
    "sep-2575-server-sends-prompts-list-changed-on-subscription",
    "sep-2575-server-sends-tools-list-changed-on-subscription",
  ],
  "a session holds no state, so there is none to end": [
    "server-session-delete-accepted",
    "server-session-terminated-returns-404",
  ],
};
