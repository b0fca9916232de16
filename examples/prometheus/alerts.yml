groups:
  - name: mcp-lookout
    rules:
      # An incident is confirmed before it opens, so these two need no `for`.
      - alert: McpServerDown
        expr: mcp_lookout_monitor_incident_open{kind="outage"} == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.name }} ({{ $labels.host }}) is down"

      - alert: McpToolsDrifted
        expr: mcp_lookout_monitor_incident_open{kind="drift"} == 1
        labels: { severity: warning }
        annotations:
          summary: "The tools of {{ $labels.name }} differ from their baseline"

      - alert: McpServerUnobservable
        expr: mcp_lookout_monitor_incident_open{kind="blind"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.name }} throttles its checks or refuses their credential"

      - alert: McpCertificateExpiring
        expr: mcp_lookout_monitor_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The certificate of {{ $labels.host }} expires within a week"

      - alert: McpLookoutNotChecking
        expr: time() - max by (job, instance) (mcp_lookout_monitor_check_timestamp_seconds) > 900
        labels: { severity: critical }
        annotations:
          summary: "mcp-lookout has made no check for 15 minutes"

      - alert: McpLookoutChannelFailing
        expr: mcp_lookout_channel_up == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Alerts do not reach the channel {{ $labels.name }}"

  - name: mcp-lookout-probe
    rules:
      # A throttled probe says nothing about the server.
      - alert: McpProbeFailing
        expr: probe_success == 0 and ignoring (status) probe_mcp_status{status="inconclusive"} == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} gives no usable MCP answer"

      - alert: McpProbeToolsChanged
        expr: changes(probe_mcp_tools_hash[1h]) > 0
        labels: { severity: info }
        annotations:
          summary: "The tools of {{ $labels.instance }} changed within the last hour"
