package io.unwedge.reach;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.gather.NodeInspector;
import io.unwedge.host.Inspection;
import io.unwedge.host.NodeIdentity;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult;
import io.unwedge.node.NodeTool;
import io.unwedge.node.Protocol;
import io.unwedge.node.system.Host;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.MachineAnswered;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.NodeSample;
import io.unwedge.snapshot.Snapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Inspects and repairs nodes. It is safe to use from several threads, and every call ends within a deadline. */
public record NodeClient(NodeTransport transport) implements NodeInspector, AutoCloseable {
    /** A probe's deadline, with room for a login and a JVM's start on a node under load. */
    private static final Duration INSPECTION = Duration.ofSeconds(60);

    private static final Duration REPAIR = INSPECTION.plus(Host.PATIENCE).plusSeconds(60);

    /**
     * For a value of {@code --node-exec}: a command, or {@code local} for the tool that serves this machine.
     *
     * @param archive what to carry to a node that has only a shell; null for this process's own runtime
     * @throws UserError if the command cannot be split into words
     */
    public static NodeClient of(NodeTool here, String nodeExec, @Nullable Path archive) {
        if (isLocal(nodeExec)) {
            return new NodeClient(new LocalTransport(here, true));
        }
        CommandTransport command = new CommandTransport(CommandTemplate.parse(nodeExec));
        return new NodeClient(command.template().endsInAShell() ? carried(command, archive) : command);
    }

    private static CarriedTransport carried(NodeShell shell, @Nullable Path archive) {
        return new CarriedTransport(shell, new NodeArchive(archive), CarriedTransport.IDLE);
    }

    public static boolean isLocal(String nodeExec) {
        return nodeExec.strip().equals("local");
    }

    /**
     * This machine if it is the node, else the agent, else a temporary pod.
     *
     * @param agent {@code NAMESPACE/DAEMONSET}, {@code none}, or null for the one that the cluster names
     * @param podImage null for no temporary pod
     * @throws UserError if the agent's name is malformed
     */
    public static NodeClient inCluster(
            NodeTool here,
            ApiClient api,
            @Nullable String agent,
            @Nullable String podImage,
            String podNamespace,
            @Nullable Path archive,
            Asker asker) {
        List<NodeTransport> transports = new ArrayList<>(List.of(new LocalTransport(here, false)));
        if (!"none".equals(agent)) {
            transports.add(new PodExecTransport(
                    new PodExec(api, new AgentPods(api, agent == null ? null : AgentPods.DaemonSet.ofFlag(agent))),
                    null));
        }
        if (podImage != null) {
            PodExec exec = new PodExec(api, new TemporaryPods(api, podNamespace, podImage));
            transports.add(new PodExecTransport(exec, carried(exec, archive)));
        }
        return new NodeClient(new FirstAvailableTransport(
                List.copyOf(transports), podImage == null ? new OpenWays(api, podNamespace, asker) : null));
    }

    /** Whether any node access is configured for this node. It may still fail. */
    public boolean offers(NodeIdentity node) {
        return transport.canReach(node);
    }

    /** Removes what was carried to nodes, and deletes the temporary pods. */
    @Override
    public void close() {
        transport.close();
    }

    /** The inspection bears the Node's name and the given time, since a machine may have another name and a wrong clock. */
    public Inspection inspect(NodeIdentity node, Instant now) throws NodeUnreachable {
        Protocol.Answer answer = transport.ask(new Protocol.Request(node, null, false), INSPECTION);
        if (answer instanceof Protocol.Inspected inspected) {
            Inspection seen = inspected.inspection();
            return new Inspection(
                    new NodeSample.Taken(node.node(), now, node.node() + " inspection"),
                    seen.machine(),
                    seen.kubelet(),
                    seen.pods(),
                    seen.volumes(),
                    seen.filesystems(),
                    seen.devices(),
                    seen.blocked(),
                    seen.operations(),
                    seen.iscsiSessions(),
                    seen.missingHelpers(),
                    seen.kubeletLog(),
                    seen.kernelLog(),
                    seen.unseen());
        }
        NodeUnreachable failure = new NodeUnreachable(
                Gap.Why.FAILED,
                true,
                answer instanceof Protocol.Rejected rejected
                        ? "the node refused: " + rejected.reason()
                        : "the node's answer does not match the request");
        // A machine that has booted anew refuses too. Only this process is known to be no answer of the node's.
        throw transport instanceof LocalTransport ? failure : failure.ofLiveMachine();
    }

    /** Adds the inspection, or the gap that says why there is none, with any sign of life. */
    @Override
    public void inspect(NodeName name, @Nullable Node registered, Instant now, Snapshot.Builder into) {
        try {
            into.add(inspect(registered == null ? NodeIdentity.named(name) : NodeIdentity.of(registered), now));
        } catch (NodeUnreachable failure) {
            into.add(Gap.of(Need.of(name, Need.Probe.INSPECTION), failure.why(), failure.reason()));
            if (failure.alive()) {
                into.add(new MachineAnswered(new NodeSample.Taken(name, now, "node access: " + failure.reason())));
            }
        }
    }

    /** When the answer is lost the node may have acted, so the result is UNVERIFIED. Asking again is always safe. */
    public RepairResult repair(NodeIdentity node, Repair repair, boolean dryRun) {
        try {
            Protocol.Answer answer = transport.ask(new Protocol.Request(node, repair, dryRun), REPAIR);
            if (answer instanceof Protocol.Repaired repaired) {
                return repaired.result();
            }
            return answer instanceof Protocol.Rejected rejected
                    ? RepairResult.refused(rejected.reason())
                    : RepairResult.of(RepairResult.Outcome.UNVERIFIED, "the node's answer does not match the request");
        } catch (NodeUnreachable failure) {
            return RepairResult.of(
                    failure.delivered() && !dryRun ? RepairResult.Outcome.UNVERIFIED : RepairResult.Outcome.REFUSED,
                    failure.reason());
        }
    }
}
