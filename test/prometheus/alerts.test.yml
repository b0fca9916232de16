rule_files: [../../examples/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {
          series: 'mcp_lookout_monitor_incident_open{name="docs",host="a.example",kind="outage"}',
          values: "_ 1 1 stale",
        }
      - { series: 'probe_success{instance="dead"}', values: "0x10" }
      - { series: 'probe_mcp_status{instance="dead",status="inconclusive"}', values: "0x10" }
      - { series: 'probe_success{instance="throttled"}', values: "0x10" }
      - { series: 'probe_mcp_status{instance="throttled",status="inconclusive"}', values: "1x10" }
    alert_rule_test:
      - eval_time: 2m
        alertname: McpServerDown
        exp_alerts:
          - exp_labels: { severity: critical, name: docs, host: a.example, kind: outage }
            exp_annotations: { summary: docs (a.example) is down }
      - { eval_time: 4m, alertname: McpServerDown }
      - eval_time: 5m
        alertname: McpProbeFailing
        exp_alerts:
          - exp_labels: { severity: critical, instance: dead }
            exp_annotations: { summary: dead gives no usable MCP answer }
