apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: citedesk-chroma
spec:
  serviceName: citedesk-chroma
  replicas: 1
  selector:
    matchLabels: {app: citedesk-chroma}
  template:
    metadata:
      labels: {app: citedesk-chroma}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: chroma
          image: chromadb/chroma:1.5.9
          ports:
            - {name: http, containerPort: 8000}
          readinessProbe:
            httpGet: {path: /api/v2/heartbeat, port: http}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          volumeMounts:
            - {name: index, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: index
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: citedesk-chroma
spec:
  clusterIP: None
  selector: {app: citedesk-chroma}
  ports:
    - {name: http, port: 8000}
---
# Chroma has no authentication, so only the bot may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: citedesk-chroma
spec:
  podSelector:
    matchLabels: {app: citedesk-chroma}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: citedesk}
      ports:
        - {port: 8000}
