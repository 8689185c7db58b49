package io.unwedge.cli;

import io.unwedge.controller.Controller;
import io.unwedge.controller.SharedServices;
import io.unwedge.controller.Uninstall;
import io.unwedge.controller.runtime.JsonLogger;
import io.unwedge.controller.runtime.ReplicaSettings;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.UserError;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs one replica of the controller until it is told to stop. */
@Command(description = "Watches the cluster, and diagnoses and recovers as its RecoveryPolicy allows.")
final class ControllerCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = {"-n", "--namespace", "--state-namespace"},
            paramLabel = "NAME",
            description =
                    "The namespace of the leader's lease, the journals and the locks (default POD_NAMESPACE, or kube-system).")
    private @Nullable String namespace;

    @Option(
            names = "--listen",
            paramLabel = "[HOST]:PORT",
            description = "Where to serve metrics and health, or none (default :8080).")
    private String listen = ":8080";

    @Option(
            names = "--uninstall",
            description = "Stop the replicas from acting, undo Unwedge's cordons and taints, and exit.")
    private boolean uninstall;

    @Mixin
    private DiagnosisOptions diagnosis;

    @Mixin
    private ClusterOptions cluster;

    ControllerCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        ReplicaSettings settings = new ReplicaSettings(
                variable("POD_NAME").or(() -> variable("HOSTNAME")).orElse("unwedge"),
                Optional.ofNullable(namespace)
                        .filter(name -> !name.isEmpty())
                        .or(() -> variable("POD_NAMESPACE"))
                        .orElse(StateOption.USUAL),
                variable("NODE_NAME").map(NodeName::new).orElse(null),
                address());
        JsonLogger log = new JsonLogger(invocation.err());
        try (ClusterSession live = ClusterSession.ofController(cluster, diagnosis, invocation)) {
            Interruption interruption = live.interruption();
            SharedServices tools = new SharedServices(live.api(), live.sources(), live.diagnoser(), live::repair);
            interruption.arm(() -> log.info("stopping after the current write"));
            if (uninstall) {
                return new Uninstall(settings, tools, log).run(interruption) ? Exit.OK : Exit.UNVERIFIED;
            }
            new Controller(settings, tools, log).run(interruption);
            return Exit.OK;
        }
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(invocation.environment().get(name)).filter(value -> !value.isEmpty());
    }

    private @Nullable InetSocketAddress address() {
        if (listen.equals("none")) {
            return null;
        }
        Matcher parts = Pattern.compile("^(?:\\[?(.*?)]?:)?([0-9]{1,5})$").matcher(listen);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65535) {
            throw new UserError("--listen '" + listen + "' is not an address such as :8080 or 127.0.0.1:8080");
        }
        int port = Integer.parseInt(parts.group(2));
        return parts.group(1) == null || parts.group(1).isEmpty()
                ? new InetSocketAddress(port)
                : new InetSocketAddress(parts.group(1), port);
    }
}
