package io.unwedge.cli;

import io.unwedge.cluster.AccessReviews;
import io.unwedge.cluster.AccessReviews.Review;
import io.unwedge.cluster.LiveSources;
import io.unwedge.cluster.Permission;
import io.unwedge.cluster.Permission.Purpose;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.fence.FenceCheck;
import io.unwedge.fence.Fencer;
import io.unwedge.fence.FencingConfig;
import io.unwedge.gather.NodeInspector;
import io.unwedge.reach.Asker;
import io.unwedge.reach.NodeClient;
import io.unwedge.report.Document;
import io.unwedge.report.Format;
import io.unwedge.report.Span;
import io.unwedge.report.StatusMark;
import io.unwedge.report.Style;
import io.unwedge.report.Terminal;
import io.unwedge.snapshot.UserError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Says what the user lacks before an incident does. Lacking something is an answer, not a failure, so the status is 0, unless fencing that was named does not work. */
@Command(description = "What Unwedge may read and do here, and the roles that would grant the rest.")
final class CheckCommand implements Callable<Integer> {
    private static final String INCOMPLETE =
            "The RecoveryPolicy could not be read, and it may call for more roles. Once it can, run this check again.";

    private final Invocation invocation;

    /** The purposes whose needs depend on a policy that could not be read. */
    private final Set<Purpose> unknown = EnumSet.noneOf(Purpose.class);

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "Check for the pods of this namespace only.")
    private String namespace = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Check for every namespace (the default).")
    private boolean allNamespaces;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), json, yaml, or roles for kubectl apply.")
    private String output = "text";

    @Mixin
    private FencingOption fencing;

    @Mixin
    private DiagnosisOptions diagnosis;

    @Mixin
    private StateOption state;

    @Mixin
    private ClusterOptions cluster;

    CheckCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        String format = OutputOption.among(output, OutputOption.FOR_CHECK);
        Terminal out = Terminal.standardOutput(invocation.out(), invocation.environment());
        try (ApiClient api = cluster.connect(invocation)) {
            AccessReviews reviewer = new AccessReviews(api);
            Optional<String> user = reviewer.user();
            FencingConfig providers = fencing.load(api, invocation);
            List<String> stateNamespaces = List.of(StateOption.USUAL);
            try {
                stateNamespaces = state.namespaces(api).required();
            } catch (UserError unreadable) {
                unknown.add(Purpose.FIX);
            }
            providers.unreadable().ifPresent(why -> unknown.add(Purpose.FENCE));
            List<Permission> needed =
                    Permission.needed(allNamespaces || namespace.isEmpty() ? null : namespace, stateNamespaces);
            List<Review> reviews = reviewer.review(
                    user,
                    Stream.of(
                                    needed,
                                    providers.permissions(),
                                    Permission.history(),
                                    Permission.canary(namespace.isEmpty() ? api.namespace() : namespace, true))
                            .flatMap(List::stream)
                            .toList());
            List<Permission> lacking = reviews.stream()
                    .filter(review -> !review.granted())
                    .map(Review::permission)
                    .toList();
            String roles = (unknown.isEmpty() ? "" : "# " + INCOMPLETE + "\n") + Roles.granting(lacking, user);
            if (!unknown.isEmpty() && format.equals("roles")) {
                invocation.warn(INCOMPLETE);
            }
            if (format.equals("roles")) {
                out.raw().print(roles);
                return Exit.OK;
            }
            List<Review> finer =
                    can(Purpose.KUBELETS, reviews) ? List.of() : reviewer.review(user, Permission.insteadOfProxy());
            List<FenceCheck> fences = fences(api, providers);
            NodeAccessCheck access = nodeAccess(api);
            boolean canFence = !fences.isEmpty() && fences.stream().allMatch(FenceCheck::ok);
            switch (format) {
                case "text" -> {
                    print(user.orElse("you") + " at " + api.server(), reviews, finer, out);
                    print(access, out);
                    print(fences, providers, out);
                    conclude(roles, access.ok(), canFence, providers, out);
                }
                default ->
                    Format.parse(format).document(out, document -> {
                        document.number("schema", 1)
                                .text("server", api.server())
                                .text("user", user.orElse(null));
                        document.object(
                                "can",
                                can -> purposes(reviews)
                                        .forEach(each -> can.flag(each.toString(), can(each, reviews))));
                        document.object(
                                "nodeAccess",
                                each -> each.flag("ok", access.ok()).text("text", access.text()));
                        document.flag("ready", roles.isEmpty() && access.ok() && canFence);
                        document.objects("permissions", reviews, CheckCommand::write)
                                .objects("insteadOfProxy", finer, CheckCommand::write)
                                .objects("fencing", fences, CheckCommand::writeFence)
                                .text("roles", roles);
                    });
            }
            return fencing.given() && !fences.stream().allMatch(FenceCheck::ok) ? Exit.FINDINGS : Exit.OK;
        }
    }

    private List<FenceCheck> fences(ApiClient api, FencingConfig config) {
        return config.isEmpty()
                ? List.of()
                : FenceCheck.all(new Fencer(api, new LiveSources(api, NodeInspector.NONE), () -> config));
    }

    private NodeAccessCheck nodeAccess(ApiClient api) {
        NodeClient client = diagnosis.reach(api, invocation, Asker.PERSON);
        try (Interruption unused = new Interruption(client::close)) {
            return NodeAccessCheck.of(client, new LiveSources(api, NodeInspector.NONE));
        }
    }

    /** Nobody can be asked about these, and whether a disk counts is judged in each plan. */
    private void printExclusive(FencingConfig providers, Terminal out) {
        List<String> drivers = providers.exclusiveDrivers().stream()
                .map(entry -> entry.driver())
                .distinct()
                .toList();
        if (!drivers.isEmpty()) {
            out.line("The exception is disks whose detach is a fence, with --allow disruptive. '" + invocation.program()
                    + " audit' tells which. Their drivers are: " + String.join(", ", drivers) + ".");
        }
    }

    private static void print(NodeAccessCheck access, Terminal out) {
        out.line(
                0,
                out.mark(access.ok() ? StatusMark.DONE : StatusMark.FAILED, "node access"),
                Span.of(": " + access.text()));
    }

    private static void print(List<FenceCheck> fences, FencingConfig providers, Terminal out) {
        if (fences.isEmpty()) {
            String why = providers
                    .unreadable()
                    .orElse(
                            providers.programs().isEmpty()
                                    ? "no fence provider is configured: add one to the RecoveryPolicy, or give --fencing FILE"
                                    : "the fence providers were not tried: add --fencing policy/default");
            out.line(0, out.mark(StatusMark.FAILED, "fencing"), Span.of(": " + why));
            return;
        }
        out.blank();
        out.line(0, Style.STRONG.of("fencing"), Span.of(" (nothing was powered off)"));
        for (FenceCheck check : fences) {
            StatusMark mark = check.ok() ? StatusMark.DONE : StatusMark.FAILED;
            String by = check.provider().isEmpty() ? "" : " by " + check.provider();
            out.line(0, out.mark(mark, check.node().value()), Span.of(by + ": " + check.text()));
        }
    }

    private static void writeFence(Document document, FenceCheck check) {
        document.text("node", check.node())
                .text("provider", check.provider())
                .flag("ok", check.ok())
                .text("text", check.text());
    }

    private static void write(Document document, Review review) {
        Permission permission = review.permission();
        document.text("for", permission.purpose())
                .text("verb", permission.verb())
                .text("group", permission.group())
                .text("resource", permission.resource())
                .text("name", permission.name().isEmpty() ? null : permission.name())
                .text("namespace", permission.namespace())
                .text("onlyIn", review.onlyIn());
        if (review.allowed() == null) {
            document.text("allowed", null);
        } else {
            document.flag("allowed", review.granted());
        }
    }

    private void print(String who, List<Review> reviews, List<Review> finer, Terminal out) {
        out.line(0, Style.STRONG.of(who));
        out.blank();
        for (Purpose purpose : purposes(reviews)) {
            boolean all = can(purpose, reviews);
            out.line(
                    0,
                    out.mark(all ? StatusMark.DONE : StatusMark.FAILED, purpose.toString()),
                    Span.of(": "
                            + switch (purpose) {
                                case DIAGNOSE -> "read pods, claims, volumes, attachments, nodes, events and workloads";
                                case KUBELETS ->
                                    "read kubelets' metrics, pods, goroutines and logs; nodes/proxy amounts to root on every node";
                                case DRIVERS ->
                                    "read drivers' logs, volume snapshots, and Longhorn's and Rook's objects; optional";
                                case FIX -> "remove pods, cordon nodes, release volumes, and keep a journal";
                                case FENCE -> "use the fence providers";
                                case HISTORY ->
                                    "list the controller's recoveries, and leave an event on a recovered node; optional";
                                case CANARY ->
                                    "start a pod with a scratch volume on each node, and remove both; optional";
                            }));
            if (unknown.contains(purpose)) {
                out.line(4, Span.of("not known in full, since the RecoveryPolicy could not be read"));
            }
            lacks(of(purpose, reviews).toList()).forEach(line -> out.line(4, Span.of(line)));
            if (purpose == Purpose.KUBELETS && !finer.isEmpty()) {
                printFiner(finer, out);
            }
        }
    }

    /** No role is printed for these, since a node gets to see the token of whoever uses them. */
    private static void printFiner(List<Review> finer, Terminal out) {
        out.line(
                4,
                Span.of(
                        "in its place, these give all but the goroutines from a kubelet's own port, and show your token to that node:"));
        String held = finer.stream()
                .filter(Review::granted)
                .map(review -> review.permission().resource())
                .collect(Collectors.joining(", "));
        if (!held.isEmpty()) {
            out.line(6, Span.of("may get: " + held));
        }
        lacks(finer).forEach(line -> out.line(6, Span.of(line)));
    }

    private void conclude(String roles, boolean reachesNodes, boolean canFence, FencingConfig providers, Terminal out) {
        out.blank();
        if (!canFence) {
            out.line(
                    "Without a fence that works, a dead node's volumes move only after you power it off and give --node-is-off.");
            printExclusive(providers, out);
        }
        if (!reachesNodes) {
            out.line(
                    "Without node access, Unwedge cannot release a dead mount, rebuild a volume's metadata or restart a kubelet.");
        }
        if (roles.isEmpty()) {
            out.line(
                    canFence && reachesNodes
                            ? "Everything that Unwedge uses is allowed and works."
                            : "No permission is lacking.");
            return;
        }
        out.line("An administrator can grant the lacking permissions with the roles below. '" + invocation.program()
                + " check -o roles' prints only them:");
        out.blank();
        out.raw().print(roles);
    }

    /** One line for the resources that lack the same verbs in the same place. */
    private static List<String> lacks(List<Review> reviews) {
        Map<List<String>, List<String>> verbs = new LinkedHashMap<>();
        for (Review review : reviews) {
            Permission permission = review.permission();
            String where = review.onlyIn() != null
                    ? " outside namespace " + review.onlyIn()
                    : permission.namespace() == null ? "" : " in namespace " + permission.namespace();
            if (!review.granted()) {
                List<String> key = List.of(
                        review.allowed() == null ? "not known whether it may " : "may not ",
                        where,
                        permission.resource() + (permission.name().isEmpty() ? "" : "/" + permission.name()));
                verbs.computeIfAbsent(key, unseen -> new ArrayList<>()).add(permission.verb());
            }
        }
        Map<String, List<String>> resources = new LinkedHashMap<>();
        verbs.forEach((key, lacking) -> resources
                .computeIfAbsent(key.get(0) + String.join(", ", lacking) + key.get(1), unseen -> new ArrayList<>())
                .add(key.get(2)));
        return resources.entrySet().stream()
                .map(line -> line.getKey() + ": " + String.join(", ", line.getValue()))
                .toList();
    }

    /** Fencing is among them only if there may be a provider that needs a right. */
    private List<Purpose> purposes(List<Review> reviews) {
        return Arrays.stream(Purpose.values())
                .filter(purpose -> unknown.contains(purpose)
                        || of(purpose, reviews).findAny().isPresent())
                .toList();
    }

    private boolean can(Purpose purpose, List<Review> reviews) {
        return !unknown.contains(purpose) && of(purpose, reviews).allMatch(Review::granted);
    }

    private static Stream<Review> of(Purpose purpose, List<Review> reviews) {
        return reviews.stream().filter(review -> review.permission().purpose() == purpose);
    }
}
