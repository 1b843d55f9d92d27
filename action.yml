name: evalsmith
description: Fails the job when a change made retrieval, tool calls, prompts or an MCP server worse.
branding:
  icon: check-circle
  color: green

inputs:
  config:
    description: The suite file.
    default: evalsmith.yaml
  sweep:
    description: A sweep's config. The step then runs that sweep, with its MCP server and models, in place of a suite.
  sweep-args:
    description: Further flags of evalsmith sweep, one per line, such as --max-cost 0.50.
  fail-under:
    description: One metric=value per line. Each is added to the suite's gates, or replaces the gate of the same name.
  report-file:
    description: Where to write a report.
  report-format:
    description: The format of report-file (markdown, json, junit or html). By default its extension decides.
  html-report:
    description: Where to write the HTML report.
  upload-summary:
    description: Whether to add the Markdown report to the job summary.
    default: "true"
  baseline:
    description: A stored JSON result to compare with (for a sweep, a runs file or its folder), or "none" for a first run.
  baseline-run:
    description: Main's retrieval run. It is scored on today's labels, and is the baseline of the retrieval section.
  fail-on-drop:
    description: One metric or metric=tolerance per line. Each fails the step when it drops from the baseline.
  fail-over:
    description: One budget=value per line, such as latency_p95_s=2. Each fails the step when it is exceeded.
  fail-on-rise:
    description: One budget=tolerance per line, such as tokens=20%. Each fails the step when it rises from the baseline.
  accept-changes:
    description: Whether edited and removed cases are accepted. Set it from a pull request's label.
    default: "false"
  live:
    description: Whether to run the suite's commands and send its requests, to the judge too. Otherwise recorded model replies are replayed.
    default: "false"
  reuse:
    description: With live, whether to ask models only what the recording lacks.
    default: "false"
  recording:
    description: The folder of recorded model replies. By default recordings, beside the suite. A sweep has none by default, and then asks its models.
  max-cost:
    description: Stop asking models at this cost, in dollars.
  version:
    description: The version to download, or "latest". By default the action's own, or the one that base-url holds.
  base-url:
    description: A folder that holds the release archives and SHA256SUMS, such as a mirror or a file:// URL.
  binary:
    description: The path of an evalsmith that is already on the runner. Nothing is downloaded.

outputs:
  status:
    description: pass, fail, incomplete (it could not be evaluated) or ungated (nothing could have failed).
    value: ${{ steps.evalsmith.outputs.status }}
  verdict:
    description: pass or fail. It is also fail when the suite could not be evaluated.
    value: ${{ steps.evalsmith.outputs.verdict }}
  failed-gates:
    description: The names of the failed gates, separated by commas.
    value: ${{ steps.evalsmith.outputs.failed-gates }}
  metrics:
    description: The metrics of the suite's cases and retrieval as a JSON object, or a sweep's by profile and model.
    value: ${{ steps.evalsmith.outputs.metrics }}
  mrr:
    description: The mean reciprocal rank.
    value: ${{ steps.evalsmith.outputs.mrr }}
  tool-calls:
    description: The share of the expected tool calls that were made.
    value: ${{ steps.evalsmith.outputs.tool-calls }}
  prompt-pass-rate:
    description: The share of the golden cases that the candidate passes.
    value: ${{ steps.evalsmith.outputs.prompt-pass-rate }}
  prompt-regressions:
    description: The ids of the regressed cases, separated by commas.
    value: ${{ steps.evalsmith.outputs.prompt-regressions }}
  winner:
    description: The config that ranks first in the comparison, or the model that wins every profile of a sweep.
    value: ${{ steps.evalsmith.outputs.winner }}
  runs-file:
    description: The path of a sweep's runs file, which can be kept as a baseline.
    value: ${{ steps.evalsmith.outputs.runs-file }}
  report-file:
    description: The path of the report, once it is written.
    value: ${{ steps.evalsmith.outputs.report-file }}
  html-report:
    description: The path of the HTML report, once it is written.
    value: ${{ steps.evalsmith.outputs.html-report }}

runs:
  using: composite
  steps:
    - id: evalsmith
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SWEEP: ${{ inputs.sweep }}
        INPUT_SWEEP_ARGS: ${{ inputs.sweep-args }}
        INPUT_FAIL_UNDER: ${{ inputs.fail-under }}
        INPUT_REPORT_FILE: ${{ inputs.report-file }}
        INPUT_REPORT_FORMAT: ${{ inputs.report-format }}
        INPUT_HTML_REPORT: ${{ inputs.html-report }}
        INPUT_UPLOAD_SUMMARY: ${{ inputs.upload-summary }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASELINE_RUN: ${{ inputs.baseline-run }}
        INPUT_FAIL_ON_DROP: ${{ inputs.fail-on-drop }}
        INPUT_FAIL_OVER: ${{ inputs.fail-over }}
        INPUT_FAIL_ON_RISE: ${{ inputs.fail-on-rise }}
        INPUT_ACCEPT_CHANGES: ${{ inputs.accept-changes }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_REUSE: ${{ inputs.reuse }}
        INPUT_RECORDING: ${{ inputs.recording }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_BINARY: ${{ inputs.binary }}
