package io.unwedge.cluster;

import io.unwedge.snapshot.CustomKind;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.NodeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One verb on one resource.
 *
 * @param group empty for the core group
 * @param resource with its subresource after a slash
 * @param namespace the one namespace where it is needed; null for the whole cluster
 * @param narrowable it is of use in a single namespace too
 * @param name the one object that it is needed for; empty for all
 */
public record Permission(
        Purpose purpose,
        String verb,
        String group,
        String resource,
        @Nullable String namespace,
        boolean narrowable,
        String name) {
    private Permission(
            Purpose purpose,
            String verb,
            String group,
            String resource,
            @Nullable String namespace,
            boolean narrowable) {
        this(purpose, verb, group, resource, namespace, narrowable, "");
    }

    /** What a permission is for. Each can be granted without the ones after it. */
    public enum Purpose {
        DIAGNOSE,
        KUBELETS,
        DRIVERS,
        FIX,
        FENCE,
        HISTORY,
        CANARY;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** All that diagnosis and recovery use apart from fence providers, for the pods of one namespace or, given null, of all. */
    public static List<Permission> needed(@Nullable String namespace, List<String> stateNamespaces) {
        List<Permission> all = new ArrayList<>();
        for (Kind kind : Kind.listed()) {
            String group = kind.apiVersion().replaceFirst("/?v1$", "");
            String where = kind == Kind.LEASE ? Lease.NODE_NAMESPACE : kind.namespaced() ? namespace : null;
            boolean narrowable = kind.namespaced() && where == null;
            add(
                    all,
                    new Permission(
                            Purpose.DIAGNOSE,
                            kind == Kind.EVENT ? "list" : "get list",
                            group,
                            kind.resource(),
                            where,
                            narrowable));
        }
        add(all, new Permission(Purpose.DIAGNOSE, "get", "batch", "cronjobs", namespace, namespace == null));
        add(all, new Permission(Purpose.KUBELETS, "get", "", "nodes/proxy", null, false));
        add(all, new Permission(Purpose.DRIVERS, "get", "", "pods/log", null, false));
        add(all, new Permission(Purpose.DRIVERS, "get", "coordination.k8s.io", "leases", null, false));
        for (CustomKind kind : CustomKind.values()) {
            add(all, new Permission(Purpose.DRIVERS, "list", kind.group(), kind.resource(), null, false));
        }
        // A step on a node must know all the pods there, whatever their namespace.
        add(all, new Permission(Purpose.FIX, "get list", "", "pods", null, false));
        add(all, new Permission(Purpose.FIX, "delete patch", "", "pods", namespace, namespace == null));
        add(all, new Permission(Purpose.FIX, "create", "", "pods/eviction", namespace, namespace == null));
        add(all, new Permission(Purpose.FIX, "get patch create delete", "", "nodes", null, false));
        add(all, new Permission(Purpose.FIX, "patch", "", "nodes/status", null, false));
        add(all, new Permission(Purpose.FIX, "patch", "", "pods/status", namespace, namespace == null));
        add(all, new Permission(Purpose.FIX, "patch", "apps", "replicasets/scale", namespace, namespace == null));
        add(all, new Permission(Purpose.FIX, "patch", "batch", "jobs", namespace, namespace == null));
        add(all, new Permission(Purpose.FIX, "delete", "storage.k8s.io", "volumeattachments", null, false));
        // It names the fence providers that may contradict --node-is-off, and the controller's namespace.
        add(all, new Permission(Purpose.FIX, "get", "unwedge.io", "recoverypolicies", null, false));
        for (String state : stateNamespaces) {
            String verbs = "get list create update delete";
            add(all, new Permission(Purpose.FIX, verbs, "", "configmaps", state, false));
            add(all, new Permission(Purpose.FIX, verbs, "coordination.k8s.io", "leases", state, false));
        }
        return List.copyOf(all);
    }

    /** Besides the journals, which {@code fix} reads too. Events about nodes lie in the namespace default. */
    public static List<Permission> history() {
        return List.of(
                new Permission(Purpose.HISTORY, "list", "unwedge.io", "volumerecoveries", null, false),
                new Permission(Purpose.HISTORY, "create", "events.k8s.io", "events", "default", false));
    }

    /**
     * What the canary writes.
     *
     * @param retained its volumes' reclaim policy must be changed
     */
    public static List<Permission> canary(String namespace, boolean retained) {
        List<Permission> all = new ArrayList<>();
        add(all, new Permission(Purpose.CANARY, "create delete", "batch", "jobs", namespace, false));
        add(all, new Permission(Purpose.CANARY, "delete", "storage.k8s.io", "volumeattachments", null, false));
        if (retained) {
            add(all, new Permission(Purpose.CANARY, "patch", "", "persistentvolumes", null, false));
        }
        return List.copyOf(all);
    }

    /** For {@code --node-pod}. Over a WebSocket, an exec is a get. */
    public static List<Permission> temporaryPods(String namespace) {
        List<Permission> all = new ArrayList<>();
        add(all, new Permission(Purpose.FIX, "create", "", "pods", namespace, false));
        add(all, new Permission(Purpose.FIX, "get", "", "pods/exec", namespace, false));
        return List.copyOf(all);
    }

    /** What a kubelet's own port takes in place of {@code nodes/proxy}. */
    public static List<Permission> insteadOfProxy() {
        return DirectKubelet.SUBRESOURCES.values().stream()
                .sorted()
                .map(subresource -> new Permission(Purpose.KUBELETS, "get", "", "nodes/" + subresource, null, false))
                .toList();
    }

    static Permission ofKubelet(String subresource, NodeName node) {
        return new Permission(Purpose.KUBELETS, "get", "", "nodes/" + subresource, null, false, node.value());
    }

    public static Permission secret(String namespace, String name) {
        return new Permission(Purpose.FENCE, "get", "", "secrets", namespace, false, name);
    }

    public static List<Permission> networkFence() {
        List<Permission> all = new ArrayList<>();
        String group = "csiaddons.openshift.io";
        add(all, new Permission(Purpose.FENCE, "get list create patch delete", group, "networkfences", null, false));
        add(all, new Permission(Purpose.FENCE, "get", group, "networkfenceclasses", null, false));
        add(all, new Permission(Purpose.FENCE, "list", group, "csiaddonsnodes", null, false));
        return List.copyOf(all);
    }

    private static void add(List<Permission> all, Permission verbs) {
        for (String verb : verbs.verb.split(" ", -1)) {
            all.add(new Permission(
                    verbs.purpose, verb, verbs.group, verbs.resource, verbs.namespace, verbs.narrowable));
        }
    }
}
