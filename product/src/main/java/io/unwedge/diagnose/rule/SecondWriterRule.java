package io.unwedge.diagnose.rule;

import io.unwedge.cause.Cause;
import io.unwedge.cause.Confidence;
import io.unwedge.cause.Stage;
import io.unwedge.diagnose.Facts;
import io.unwedge.diagnose.ForcedDetach;
import io.unwedge.diagnose.Rule;
import io.unwedge.diagnose.RuleMatch;
import io.unwedge.diagnose.TwoWriters;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.trace.Outage;
import io.unwedge.trace.Trace;
import java.util.Objects;
import java.util.Optional;

/** A pod runs on a volume that a {@link ForcedDetach} has taken from a node which is down, and may be only cut off; or there are {@link TwoWriters}. */
public final class SecondWriterRule implements Rule {

    @Override
    public Optional<RuleMatch> onTrace(Trace trace, Facts facts) {
        return ForcedDetach.leftOn(trace, facts).stream()
                .flatMap(node -> facts.tracer().outages().of(node).stream())
                .filter(Outage::certain)
                .findFirst()
                .map(outage -> match(outage, trace))
                .or(() -> TwoWriters.beside(trace, facts).map(other -> match(other, trace)));
    }

    private static RuleMatch match(Pod other, Trace trace) {
        return RuleMatch.of(
                        Cause.MULTI_ATTACH,
                        Confidence.LIKELY,
                        Stage.USE,
                        "two writers of "
                                + Objects.requireNonNull(trace.claim()).ref())
                .definite()
                .evidence(
                        other.ref(),
                        other.ref().name() + " runs on " + other.node() + ", and has it mounted for writing")
                .advice(
                        "stop the pods of all but one node now, by scaling their workloads down, and then check the file system")
                .says((nodes, volumes) ->
                        "two nodes are writing to " + volumes + ", whose file system is made for one");
    }

    private static RuleMatch match(Outage outage, Trace trace) {
        NodeName node = outage.node();
        return RuleMatch.of(
                        Cause.NODE_DOWN_HOLDING_VOLUME, Confidence.LIKELY, Stage.USE, node + " after a forced detach")
                .definite()
                .blames(node)
                .evidence(outage.source(), outage.detail())
                .evidence(
                        ObjectRef.of(node),
                        "status.volumesInUse still lists what status.volumesAttached no longer does, so its kubelet never confirmed the unmount")
                .evidence(
                        trace.pod().ref(),
                        trace.pod().ref().name() + " runs with the same volume on "
                                + trace.pod().node())
                .advice(
                        "power off " + node
                                + " now, and then check the data: unless the storage cut it off at the detach, two nodes have been writing")
                .advice("once it is off, close this", "unwedge", "fix", "node/" + node, "--node-is-off", node.value())
                .says((nodes, volumes) -> nodes + " is " + outage.state() + " and may still be writing to " + volumes
                        + ", which Kubernetes has detached without proof and given to another node");
    }
}
