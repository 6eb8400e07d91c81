apiVersion: v1
kind: Service
metadata: { name: orders, namespace: shop }
spec:
  clusterIP: None
  selector: { app: orders }
  ports: [{ port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: orders, namespace: shop }
spec:
  serviceName: orders
  selector:
    matchLabels: { app: orders }
  template:
    metadata:
      labels: { app: orders }
    spec:
      hostNetwork: true
      containers:
        - name: postgres
          image: postgres:17.2
