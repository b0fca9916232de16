rule_files: [alerts.yml]

scrape_configs:
  - job_name: mcp-lookout
    authorization: { credentials_file: lookout.key }
    static_configs:
      - targets: ["127.0.0.1:8787"]

  - job_name: mcp-probe
    metrics_path: /probe
    scrape_interval: 1m
    scrape_timeout: 20s
    authorization: { credentials_file: lookout.key }
    static_configs:
      - targets: ["https://mcp.example.com/mcp"]
    relabel_configs:
      - { source_labels: [__address__], target_label: __param_target }
      - { source_labels: [__param_target], target_label: instance }
      - { target_label: __address__, replacement: "127.0.0.1:8787" }
