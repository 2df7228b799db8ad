# Needs the secret "citedesk" with the tokens, CITEDESK_SOURCES and CITEDESK_DATABASE_URL.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: citedesk
spec:
  replicas: 3
  selector:
    matchLabels: {app: citedesk}
  template:
    metadata:
      labels: {app: citedesk}
    spec:
      automountServiceAccountToken: false
      # Their variables could be taken for CITEDESK_ settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: citedesk
          image: citedesk
          envFrom:
            - secretRef: {name: citedesk}
          env:
            - {name: CITEDESK_DATA_DIR, value: /data}
            - {name: CITEDESK_CONFIG, value: /config/citedesk.toml}
            - {name: CITEDESK_CHROMA_URL, value: "http://citedesk-chroma:8000"}
            - {name: CITEDESK_HEALTH_HOST, value: 0.0.0.0}
            - {name: CITEDESK_HEALTH_PORT, value: "8080"}
          ports:
            - {name: health, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 10
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: models, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /config, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: models, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: config
          configMap: {name: citedesk, optional: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: citedesk
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: citedesk}
