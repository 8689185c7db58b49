package io.unwedge.audit;

import io.unwedge.policy.Brake;
import io.unwedge.policy.ClusterHealth;
import io.unwedge.policy.Exclusions;
import io.unwedge.policy.Policy;
import io.unwedge.policy.Remediators;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The brakes of a RecoveryPolicy that can be foreseen. The limits on how many recoveries run only delay a fail-over. */
final class StandingBrakes {
    private final Policy policy;
    private final Snapshot snapshot;
    private final List<NodeName> down;

    StandingBrakes(Policy policy, Snapshot snapshot) {
        this.policy = policy;
        this.snapshot = snapshot;
        down = snapshot.nodes().stream()
                .filter(node -> !node.ready())
                .map(Node::name)
                .toList();
    }

    /** Why the controller would leave the pod where it is, even with its machine proved off. */
    Optional<Brake> on(Pod pod) {
        Optional<Node> node = snapshot.node(pod.boundNode());
        return health(List.of()).brakes(policy).stream()
                .findFirst()
                .or(() -> node.flatMap(own -> Exclusions.ofNode(policy, own.meta())))
                .or(() -> node.flatMap(own -> Remediators.on(policy, own)))
                .or(() -> Exclusions.ofPod(policy, snapshot, pod));
    }

    /** Whether the loss would keep the controller from fencing any machine that is not off already. */
    boolean isStorm(Set<NodeName> lost) {
        return health(Stream.concat(down.stream(), lost.stream()).distinct().toList())
                .storm(policy);
    }

    private ClusterHealth health(List<NodeName> failing) {
        return new ClusterHealth(snapshot.now(), snapshot.nodes().size(), failing, null, "");
    }
}
