/* Says which foreign servers may be sent filters, by bloomtype.runtime_filter_servers. */
#ifndef BLT_FOREIGN_SERVERS_H
#define BLT_FOREIGN_SERVERS_H

extern void blt_define_server_setting(void);

/* Is it a server of postgres_fdw that the setting names? */
extern bool blt_may_send_to(Oid server);

/* Returns the rows that postgres_fdw fetches from this foreign table at a time. */
extern int blt_fetch_size(Oid table);

#endif
