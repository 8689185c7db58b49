package io.unwedge.message;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one storage driver.
 *
 * @param id its file's name
 * @param title as its makers write it
 * @param names its CSI, provisioner and in-tree names
 * @param clues wordings that show a message to be about it
 * @param namespace where its own instructions install it; empty if it has no pods
 * @param controller the pods that provision and attach
 * @param node the pods that mount
 * @param exclusive its CSI names under which it is known to admit one node at a time
 * @param exclusiveUnless the disks for which that does not hold, also where a policy names the driver
 * @param remedies read when first asked for, since a run needs those of one driver at most
 */
public record Driver(
        String id,
        String title,
        List<String> names,
        List<Phrase> clues,
        String namespace,
        boolean podless,
        @Nullable Plugin controller,
        @Nullable Plugin node,
        List<String> exclusive,
        List<String> exclusiveUnless,
        List<Signature> signatures,
        Supplier<List<Remedy>> remedies) {

    /**
     * One set of a driver's pods. A tenant can give a pod any label, so a match is no ground for an action.
     *
     * @param labels each {@code key=value}; a pod has one of them, and the first is that of the driver's own manifests
     * @param container the one that logs the driver's calls
     */
    public record Plugin(List<String> labels, String container) {
        public boolean selects(Map<String, String> podLabels) {
            return podLabels.entrySet().stream()
                    .anyMatch(label -> labels.contains(label.getKey() + "=" + label.getValue()));
        }
    }

    /** Installers put a prefix or a suffix to a qualified name, as in rook-ceph.rbd.csi.ceph.com. */
    public boolean isNamed(String name) {
        return names.stream().anyMatch(own -> qualified(own) ? name.contains(own) : name.equals(own));
    }

    /** False for the bare kind of an in-tree volume, such as nfs. */
    public static boolean qualified(String name) {
        return name.contains(".") || name.contains("/") || name.contains("-");
    }
}
