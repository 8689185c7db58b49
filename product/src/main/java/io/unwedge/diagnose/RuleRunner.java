package io.unwedge.diagnose;

import io.unwedge.cause.Stage;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.Claim;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Volume;
import io.unwedge.trace.Hold;
import io.unwedge.trace.Trace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts each subject before the rules, in their order. */
final class RuleRunner {
    private final List<Rule> rules;
    private final Map<ObjectRef, List<SubjectMatch>> matches = new HashMap<>();
    private final IdentityHashMap<Hold, Map<Rule, Optional<RuleMatch>>> awaitedHolds = new IdentityHashMap<>();

    RuleRunner(List<Rule> rules) {
        this.rules = rules;
    }

    /**
     * The first rule that answers for any of a pod's volumes decides for the pod. Otherwise a sound volume would be blamed for being
     * unused while the pod waits for another.
     */
    List<SubjectMatch> pod(Pod pod, Facts facts) {
        List<SubjectMatch> known = matches.get(pod.ref());
        if (known != null) {
            return known;
        }
        List<Trace> traces = facts.tracer().trace(pod);
        if (beyondSuspicion(pod, traces, facts)) {
            return List.of();
        }
        // Two pods can each wait for the other's volume; the second to be asked about then finds nothing on the first.
        matches.put(pod.ref(), List.of());
        List<SubjectMatch> found = traces(traces, facts);
        matches.put(pod.ref(), found);
        return found;
    }

    /**
     * Nearly every pod of a cluster is ready and using its volumes. A rule can fault such a pod only for a message, for its node's
     * outage, for a sample of its node or for a second writer, so without these the rules are not asked.
     */
    private static boolean beyondSuspicion(Pod pod, List<Trace> traces, Facts facts) {
        NodeName node = pod.node();
        for (Trace trace : traces) {
            if (trace.stage() != Stage.USE
                    || facts.symptoms().mayMention(trace)
                    || !ForcedDetach.leftOn(trace, facts).isEmpty()
                    || TwoWriters.beside(trace, facts).isPresent()) {
                return false;
            }
        }
        return node != null
                && pod.ready()
                && facts.tracer().outages().of(node).isEmpty()
                && !facts.index(Sampled.class, Sampled::new).nodes().contains(node);
    }

    private record Sampled(Set<NodeName> nodes) {
        Sampled(Facts facts) {
            this(facts.snapshot().samples().stream()
                    .flatMap(sample -> Stream.ofNullable(sample.taken().node()))
                    .collect(Collectors.toSet()));
        }
    }

    private List<SubjectMatch> traces(List<Trace> traces, Facts facts) {
        List<List<Hold>> holds =
                traces.stream().map(facts.tracer().holds()::against).toList();
        List<SubjectMatch> found = new ArrayList<>(0);
        for (Rule rule : rules) {
            for (int index = 0; index < traces.size(); index++) {
                Trace trace = traces.get(index);
                Claim claim = trace.claim();
                Optional<RuleMatch> own = rule.onTrace(trace, facts);
                if (own.isEmpty() && claim != null && trace.stage() == Stage.CLAIM) {
                    own = rule.onClaim(claim, facts);
                }
                own.map(answer -> checked(answer, (other, match) -> other.crossCheck(match, trace, facts)))
                        .ifPresent(answer -> found.add(new SubjectMatch(answer, trace, null)));
                for (Hold hold : holds.get(index)) {
                    awaited(rule, hold, facts).ifPresent(answer -> found.add(new SubjectMatch(answer, trace, null)));
                }
            }
            if (!found.isEmpty()) {
                return found;
            }
        }
        return List.of();
    }

    Optional<SubjectMatch> idleHold(Hold hold, Facts facts) {
        return first(rule -> hold(rule, hold, false, facts), hold.disk().volume());
    }

    Optional<SubjectMatch> claim(Claim claim, Facts facts) {
        return first(
                rule -> rule.onClaim(claim, facts)
                        .map(answer -> checked(answer, (other, match) -> other.crossCheck(match, claim, facts))),
                claim);
    }

    Optional<SubjectMatch> volume(Volume volume, Facts facts) {
        return first(rule -> rule.onVolume(volume, facts), volume);
    }

    List<SubjectMatch> node(NodeName node, Facts facts) {
        return rules.stream()
                .flatMap(rule -> rule.onNode(node, facts).stream())
                .map(answer -> new SubjectMatch(answer, null, null))
                .toList();
    }

    /** Each group of loose symptoms, and then a short paste as a whole. */
    List<SubjectMatch> partial(LooseSymptoms loose, Facts facts) {
        List<SubjectMatch> found = new ArrayList<>();
        for (SymptomGroup group : loose.standing()) {
            if (rules.stream().anyMatch(rule -> rule.dismisses(group, facts))) {
                continue;
            }
            first(rule -> rule.onSymptoms(group, loose, facts), null)
                    .ifPresent(match -> found.add(new SubjectMatch(match.answer(), null, null, group, true)));
        }
        if (!facts.snapshot().live() && facts.excerpt()) {
            rules.stream()
                    .map(rule -> rule.onExcerpt(loose, facts))
                    .filter(answers -> !answers.isEmpty())
                    .findFirst()
                    .orElse(List.of())
                    .forEach(answer -> found.add(new SubjectMatch(answer, null, null, null, true)));
        }
        return found;
    }

    /** Thousands of pods may wait for one disk, and the answer is the same for each. */
    private Optional<RuleMatch> awaited(Rule rule, Hold hold, Facts facts) {
        Map<Rule, Optional<RuleMatch>> answers = awaitedHolds.computeIfAbsent(hold, absent -> new IdentityHashMap<>());
        Optional<RuleMatch> answer = answers.containsKey(rule) ? answers.get(rule) : hold(rule, hold, true, facts);
        answers.put(rule, answer);
        return answer;
    }

    private Optional<RuleMatch> hold(Rule rule, Hold hold, boolean awaited, Facts facts) {
        return rule.onHold(hold, awaited, facts)
                .map(answer -> checked(answer, (other, match) -> other.crossCheck(match, hold, facts)));
    }

    private RuleMatch checked(RuleMatch answer, BiFunction<Rule, RuleMatch, RuleMatch> check) {
        RuleMatch match = answer;
        for (Rule rule : rules) {
            match = check.apply(rule, match);
        }
        return match;
    }

    private Optional<SubjectMatch> first(Function<Rule, Optional<RuleMatch>> question, @Nullable ApiObject subject) {
        for (Rule rule : rules) {
            Optional<RuleMatch> answer = question.apply(rule);
            if (answer.isPresent()) {
                return Optional.of(new SubjectMatch(answer.get(), null, subject));
            }
        }
        return Optional.empty();
    }
}
