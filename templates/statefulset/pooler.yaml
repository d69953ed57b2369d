apiVersion: apps/v1
kind: Deployment
metadata: {{ metadata }}
spec:
  replicas: {{ instances }}
  strategy: {{ strategy }}
  selector:
    matchLabels:
      pgkube.dev/pooler: {{ name }}
  template:
    metadata:
      labels:
        ...: {{ labels }}
        app.kubernetes.io/component: pooler
        pgkube.dev/pooler: {{ name }}
      annotations:
        ...: {{ annotations }}
        pgkube.dev/configuration: {{ digest }}
    spec:
      serviceAccountName: {{ service_account }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ pull_secrets }}
      ...: {{ own_pod }}
      securityContext: {{ pod_security }}
      containers:
        - name: pgbouncer
          image: {{ image }}
          command: [pgbouncer, /opt/pgbouncer/pgbouncer.ini]
          ports:
            - {name: pgbouncer, containerPort: 6432}
          readinessProbe:
            tcpSocket: {port: pgbouncer}
          ...: {{ own_container }}
          securityContext: {{ security }}
          volumeMounts:
            - {name: configuration, mountPath: /opt/pgbouncer, readOnly: true}
            - {name: certificate, mountPath: /opt/tls, readOnly: true}
            - {name: sockets, mountPath: /tmp}
{% for mount in mounts %}
            - {{ mount }}
{% endfor %}
{% if exporter %}
        - name: metrics
          image: {{ exporter.image }}
          command: [python3, -m, agent, pooler-metrics]
          ports:
            - {name: metrics, containerPort: 9127}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: PYTHONPATH, value: /opt/pgkube}
          resources: {{ exporter.resources }}
          securityContext: {{ exporter.security }}
          volumeMounts:
            - {name: agent, mountPath: /opt/pgkube/agent, readOnly: true}
            - {name: sockets, mountPath: /tmp}
{% endif %}
{% for container in containers %}
        - {{ container }}
{% endfor %}
      volumes:
        - name: configuration
          configMap: {name: {{ name }} }
        # With its keys named, the pod waits until an instance has issued the certificate.
        - name: certificate
          secret:
            secretName: {{ name }}
            items: [{key: ca.crt, path: ca.crt}, {key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
        - name: sockets
          emptyDir: {}
{% if exporter %}
        - name: agent
          configMap: {name: {{ exporter.code }} }
{% endif %}
{% for volume in volumes %}
        - {{ volume }}
{% endfor %}
