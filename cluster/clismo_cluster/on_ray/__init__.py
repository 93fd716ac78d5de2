"""Everything that knows Ray.

The caller's process never imports it. `executor` starts a helper process, the bridge, which is
Ray's driver. So Ray's settings and signal handlers stay out of the caller, a Ray session that
the caller has open is untouched, Ray starts while the caller does other work, and someone is
left to clean up if the caller is killed.
"""
