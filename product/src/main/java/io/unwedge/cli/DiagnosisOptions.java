package io.unwedge.cli;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.diagnose.Diagnoser;
import io.unwedge.diagnose.Rule;
import io.unwedge.diagnose.rule.Rules;
import io.unwedge.node.NodeTool;
import io.unwedge.node.system.Host;
import io.unwedge.reach.Asker;
import io.unwedge.reach.NodeClient;
import io.unwedge.read.signature.SignatureFiles;
import io.unwedge.snapshot.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that give a diagnosis more to work with. */
final class DiagnosisOptions {
    private static final String USUAL_POD_NAMESPACE = "kube-system";

    @Option(
            names = "--node-exec",
            paramLabel = "COMMAND",
            description =
                    "Node access: a command that starts a root shell on a node, such as 'ssh {node} sudo sh', or unwedge where it is installed.")
    private @Nullable String nodeExec;

    @Option(
            names = "--agent",
            paramLabel = "NAMESPACE/NAME",
            description = "Node access: the agent's DaemonSet, or none (default: the chart's).")
    private @Nullable String agent;

    @Option(
            names = "--node-pod",
            paramLabel = "IMAGE",
            description =
                    "Node access: where no agent runs, start a temporary privileged pod of this image, such as busybox.")
    private @Nullable String podImage;

    @Option(
            names = "--node-pod-namespace",
            paramLabel = "NAME",
            description = "The namespace of that pod (default kube-system).")
    private String podNamespace = USUAL_POD_NAMESPACE;

    @Option(
            names = "--node-archive",
            paramLabel = "FILE",
            description = "A release's Linux archive, to copy to nodes that cannot run this machine's Java.")
    private @Nullable Path nodeArchive;

    @Option(
            names = "--signatures",
            paramLabel = "FILE",
            description = "A file of further error messages to recognise. Repeats.")
    private List<Path> signatureFiles = new ArrayList<>();

    Optional<String> nodeExec() {
        return Optional.ofNullable(nodeExec);
    }

    /** The flags, beside {@code --node-exec}, that a printed command needs in order to see as much. */
    List<String> repeatable() {
        List<String> words = new ArrayList<>();
        if (agent != null) {
            words.add("--agent=" + agent);
        }
        if (podImage != null) {
            words.add("--node-pod=" + podImage);
        }
        if (!podNamespace.equals(USUAL_POD_NAMESPACE)) {
            words.add("--node-pod-namespace=" + podNamespace);
        }
        if (nodeArchive != null) {
            words.add("--node-archive=" + nodeArchive);
        }
        signatureFiles.forEach(file -> words.add("--signatures=" + file));
        return words;
    }

    /** Whether a flag names the agent, or an image for temporary pods. */
    boolean namesPods() {
        return (agent != null && !agent.equals("none")) || podImage != null;
    }

    boolean reachesEveryNode() {
        return nodeExec != null && !NodeClient.isLocal(nodeExec);
    }

    /** For findings that may lead to an action. */
    Diagnoser diagnoser() {
        return diagnoser(Rules.ALL);
    }

    /** For findings that are only shown. It also asks the drivers, whose word a tenant can forge. */
    Diagnoser consultingDiagnoser() {
        return diagnoser(Rules.SHOWN);
    }

    private Diagnoser diagnoser(List<Rule> rules) {
        return new Diagnoser(
                rules,
                signatureFiles.isEmpty() ? SignatureFiles.builtIn() : SignatureFiles.withFiles(signatureFiles()));
    }

    NodeClient reach(ApiClient api, Invocation invocation, Asker asker) {
        NodeTool here = new HostOptions().tool(invocation, Host.PATIENCE);
        if (nodeExec == null) {
            return NodeClient.inCluster(here, api, agent, podImage, podNamespace, nodeArchive, asker);
        }
        if (agent != null || podImage != null) {
            throw new UserError(
                    "--node-exec cannot be combined with --agent or --node-pod: choose one kind of node access");
        }
        return NodeClient.of(here, nodeExec, nodeArchive);
    }

    List<Path> signatureFiles() {
        return List.copyOf(signatureFiles);
    }
}
