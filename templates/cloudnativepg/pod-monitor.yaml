apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ metadata }}
spec:
  selector:
    matchLabels:
{% if has_operator %}
      cnpg.io/cluster: {{ cluster }}
      cnpg.io/podRole: {{ role }}
      cnpg.io/poolerName: {{ pooler }}
{% elif pooler %}
      pgkube.dev/pooler: {{ pooler }}
{% else %}
      pgkube.dev/cluster: {{ cluster }}
{% endif %}
  podMetricsEndpoints:
    - port: metrics
{% if ca %}
      scheme: https
      tlsConfig:
        ca:
          secret: {name: {{ ca }}, key: ca.crt}
        serverName: {{ cluster ~ "-rw" }}
{% endif %}
      relabelings: {{ relabelings }}
      metricRelabelings: {{ metric_relabelings }}
