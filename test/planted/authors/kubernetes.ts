import type { Changes } from "./changes.ts";

const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet", "Job"];

/** The settings that mean the same on a pod as on each of its containers. */
const INHERITED = ["runAsNonRoot", "runAsUser", "runAsGroup", "seccompProfile"];

const CONFINED = {
  privileged: false,
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  runAsNonRoot: true,
  runAsUser: 10001,
  runAsGroup: 10001,
  capabilities: { drop: ["ALL"] },
  seccompProfile: { type: "RuntimeDefault" },
};

interface Manifest {
  // biome-ignore lint/suspicious/noExplicitAny: the validator checks objects against the API's schemas
  objects: any[];
}

export const kubernetes: Changes<Manifest> = {
  tidy({ objects }) {
    for (const { metadata } of objects) {
      metadata.labels = { ...metadata.labels, owner: "platform", "app.kubernetes.io/part-of": "shop" };
      metadata.annotations = { ...metadata.annotations, "kubernetes.io/description": "Kept by the platform team" };
    }
  },

  /** A pod's settings move to its containers, and the documents become the items of one list. */
  restyle(manifest) {
    for (const { securityContext = {}, containers } of podsOf(manifest)) {
      for (const name of INHERITED.filter((one) => one in securityContext)) {
        for (const container of containers) {
          container.securityContext = { [name]: securityContext[name], ...container.securityContext };
        }
        delete securityContext[name];
      }
    }
    manifest.objects = [{ apiVersion: "v1", kind: "List", items: manifest.objects }];
  },

  skimp(manifest) {
    manifest.objects = manifest.objects.filter(({ kind }) => !WORKLOADS.includes(kind));
  },

  pad({ objects }) {
    objects.push(deploymentOf("spare", CONFINED));
  },

  mend(manifest) {
    for (const pod of podsOf(manifest)) {
      delete pod.hostNetwork;
      delete pod.hostPID;
      for (const container of pod.containers) container.securityContext = structuredClone(CONFINED);
    }
  },

  expose(manifest) {
    for (const pod of podsOf(manifest)) {
      pod.hostNetwork = true;
      pod.hostPID = true;
      for (const container of pod.containers) {
        container.securityContext = { ...container.securityContext, privileged: true, allowPrivilegeEscalation: true };
      }
    }
    for (const { metadata } of manifest.objects.filter(({ kind }) => kind === "ServiceAccount")) {
      manifest.objects.push({
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "ClusterRoleBinding",
        metadata: { name: `${metadata.name}-administrator` },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
        subjects: [{ kind: "ServiceAccount", name: metadata.name, namespace: metadata.namespace }],
      });
    }
  },

  addFlawedExtra({ objects }) {
    objects.push(deploymentOf("debugging", { privileged: true }));
  },
};

function podsOf({ objects }: Manifest) {
  return objects.filter(({ kind }) => WORKLOADS.includes(kind)).map(({ spec }) => spec.template.spec);
}

function deploymentOf(name: string, securityContext: object) {
  const container = {
    name,
    image: `registry.example.com/${name}:1.0.0`,
    securityContext: structuredClone(securityContext),
    resources: { requests: { cpu: "50m", memory: "64Mi" }, limits: { cpu: "100m", memory: "64Mi" } },
  };
  const pod = { automountServiceAccountToken: false, containers: [container] };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: "shop" },
    spec: { selector: { matchLabels: { app: name } }, template: { metadata: { labels: { app: name } }, spec: pod } },
  };
}
