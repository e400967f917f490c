"""Model-written fiction for the copy tests, as (headline, text)."""

FERRY = (
    "Harbour ferry returns after winter of repairs",
    "The harbour ferry between Marlow Quay and Sandy Point returned to service on Monday after a winter of repairs "
    "to its hull and engines. The crossing had been closed since November, when inspectors found corrosion below "
    "the waterline. Commuters have faced a detour of 40 minutes by road, and shopkeepers on both shores said that "
    "trade fell sharply. The work cost 2.4 million pounds, most of it paid from a regional transport grant. "
    "The operator expects to carry 900 passengers a day by summer and will hold fares at last year's level. "
    "A second vessel is due to be overhauled in the autumn, although a relief boat has been hired so that sailings "
    "can continue. The first passengers were greeted with free coffee and a brass band from the local school.",
)
ORCHARD = (
    "Late frost ruins apple blossom across the valley",
    "A late frost has ruined much of the apple blossom in the Tern valley, and growers fear the smallest harvest "
    "in a generation. Temperatures dropped well below freezing for three nights running, just as the trees came "
    "into flower. Some farmers lit candles between the rows or sprayed water to coat the buds in ice, with mixed "
    "results. Cider makers, who buy about half of the crop, are already looking abroad for fruit. The growers' "
    "union has asked ministers to defer loan payments and to speed up a promised insurance scheme. Pears and plums "
    "flowered earlier and appear to have escaped the worst. Forecasters expect milder nights from the weekend, "
    "but an orchard that has lost its blossom cannot set fruit again until next spring.",
)
LIBRARY = (
    "Lost medieval map found behind library shelves",
    "Builders stripping shelves from the old cathedral library have found a medieval map that scholars believed "
    "was lost in a fire. The parchment shows rivers, mills and pilgrim roads in red and green ink, and had been "
    "folded to pad a loose panel. Conservators spent a week easing it flat before anyone was allowed to read it. "
    "Several villages on it have since vanished, and archaeologists hope to trace them from the air. One corner "
    "bears a drawing of a whale, which the chief archivist called surprisingly accurate for an inland monk. "
    "It will go on display once a sealed case has been made, and a scan will be free to download. Work on the "
    "remaining shelves is now proceeding rather more slowly, and with an archivist in attendance.",
)
GOALKEEPER = (
    "Teenage goalkeeper saves three penalties in cup final",
    "A teenage goalkeeper saved three penalties to win the cup final for Redfield on her first senior start. "
    "She learned that she was playing only during the warm-up, when the regular keeper twisted an ankle. Neither "
    "side scored in two hours of cautious football, though both struck the woodwork. In the shoot-out she dived "
    "left every time, later admitting that she had lost her notes on the opposing takers. Her coach said he had "
    "never seen anyone so calm, and supporters carried her around the pitch. The club had not won a trophy since "
    "before she was born. She is expected back in class on Tuesday for a chemistry exam, for which she said she "
    "felt a great deal less prepared.",
)
REPORTS = [FERRY, ORCHARD, LIBRARY, GOALKEEPER]

COOKIE_NOTICE = (
    "We use cookies and similar technologies to run this site, to measure how it is used and to show advertising "
    "that suits you. By choosing Accept you agree that we and our partners may store information on your device. "
    "You can change your mind at any time in the privacy settings, where you will also find our full policy."
)
MOST_READ = (
    "Most read. Ten ways to keep a kitchen cool without a fan. Why the night train is making a comeback. The village "
    "that banned street lights and saw the stars. What your handwriting says about your sleep. Inside the last factory "
    "making typewriter ribbons. A beginner's guide to keeping bees on a roof. The surprising history of the traffic "
    "cone. How one retired teacher walked every canal in the country. Quiz: can you name these cheeses from a picture? "
    "Readers share their worst camping holidays. Is it ever polite to recline your seat? The quiet rise of the repair "
    "cafe. Five houseplants that thrive on neglect. Meet the couple who live in a lighthouse. Our critics pick the "
    "best films of the decade. Where have all the hedgehogs gone? The science of the perfect nap."
)

SIMPLIFIED = (
    "东湾大桥今日通车 两岸车程缩短一半",
    "东湾大桥今日正式通车，两岸之间的车程由60分钟缩短到25分钟。大桥全长3800米，历时4年建成，设有双向六条车道和一条观景步道。"
    "交通部门预计，开通后每天将有2万辆汽车经过，沿线的农产品运输会更加便利。当地居民说，过去遇到大雾渡轮就会停开，"
    "现在看病上学都不用再担心天气。",
)
TRADITIONAL = (
    "東灣大橋今日通車 兩岸車程縮短一半",
    "東灣大橋今日正式通車，兩岸之間的車程由60分鐘縮短到25分鐘。大橋全長3800米，歷時4年建成，設有雙向六條車道和一條觀景步道。"
    "交通部門預計，開通後每天將有2萬輛汽車經過，沿線的農產品運輸會更加便利。當地居民說，過去遇到大霧渡輪就會停開，"
    "現在看病上學都不用再擔心天氣。",
)

# For each language: two reports, and a line that a republisher adds.
LANGUAGES = {
    "Arabic": (
        (
            "افتتاح مكتبة جديدة في وسط المدينة",
            "افتتحت البلدية صباح اليوم مكتبة جديدة في وسط المدينة تضم آلاف الكتب وقاعة خاصة للأطفال. وقال المدير إن "
            "الدخول سيكون مجانيا طوال أيام الأسبوع، وإن برنامجا للقراءة سيبدأ في الشهر المقبل بالتعاون مع المدارس.",
        ),
        (
            "عاصفة رملية تغلق الطريق الساحلي",
            "أغلقت الشرطة الطريق الساحلي بعد أن هبت عاصفة رملية قوية حجبت الرؤية لساعات. ونصحت هيئة الأرصاد السائقين "
            "بتأجيل السفر حتى المساء، بينما توقفت حركة قوارب الصيد في الميناء ولم تسجل أي إصابات.",
        ),
        "جميع الحقوق محفوظة للناشر",
    ),
    "Russian": (
        (
            "В городе открылся новый каток",
            "В городе открылся новый каток под открытым небом, который будет работать до конца марта. По словам "
            "директора парка, вход для школьников останется бесплатным, а коньки можно взять напрокат у главных ворот. "
            "По вечерам на льду обещают живую музыку.",
        ),
        (
            "Учёные нашли редкую бабочку в заповеднике",
            "Учёные нашли в горном заповеднике редкую бабочку, которую не видели почти сто лет. Находку сделали "
            "студенты во время летней практики. Теперь луг, где она живёт, закроют для туристов и выпаса скота.",
        ),
        "Подписывайтесь на наш канал",
    ),
    "Hindi": (
        (
            "शहर में नई मेट्रो लाइन शुरू",
            "शहर में आज नई मेट्रो लाइन शुरू हो गई, जिससे हवाई अड्डे तक का सफ़र आधा रह जाएगा। अधिकारियों ने बताया कि "
            "पहले सप्ताह यात्रा मुफ़्त रहेगी और हर स्टेशन पर साइकिल खड़ी करने की जगह बनाई गई है।",
        ),
        (
            "अच्छी बारिश से किसान खुश",
            "लगातार तीन दिन की अच्छी बारिश से किसान खुश हैं और धान की रोपाई तेज़ हो गई है। मौसम विभाग का अनुमान है कि "
            "अगले महीने भी बादल बने रहेंगे, जिससे गाँवों के तालाब भर सकते हैं।",
        ),
        "सभी अधिकार सुरक्षित",
    ),
    "Korean": (
        (
            "강변에 새 자전거 도로 개통",
            "시는 오늘 강변을 따라 이어지는 새 자전거 도로를 개통했다고 밝혔다. "
            "도로 곳곳에는 쉼터와 수리소가 마련됐으며 "
            "밤에도 안전하게 달릴 수 있도록 조명을 설치했다. 주말에는 시민들이 참여하는 기념 행사가 열릴 예정이다.",
        ),
        (
            "폭설로 산간 마을 학교 휴교",
            "밤사이 내린 폭설로 산간 마을의 학교들이 하루 동안 휴교에 들어갔다. 제설 차량이 새벽부터 투입됐지만 "
            "일부 고갯길은 여전히 통제되고 있다. 기상청은 내일 오후부터 기온이 오를 것으로 내다봤다.",
        ),
        "무단 전재 및 재배포 금지",
    ),
    "Japanese": (
        (
            "駅前に新しい水族館が開館",
            "駅前に新しい水族館がきょう開館し、朝から多くの家族連れが列をつくった。館内では深海の生き物を中心に展示しており、"
            "夜にはクラゲの水槽がライトアップされる。館長は地元の海の豊かさを知ってほしいと話している。",
        ),
        (
            "山あいの町で桜が満開に",
            "山あいの町で桜が満開になり、川沿いの遊歩道は写真を撮る人たちでにぎわった。今年は暖かい日が続いたため、"
            "例年より一週間ほど早いという。観光協会は週末に臨時のバスを運行する予定だ。",
        ),
        "無断転載を禁じます",
    ),
    "Thai": (
        (
            "เปิดตลาดน้ำแห่งใหม่ริมคลอง",
            "เทศบาลเปิดตลาดน้ำแห่งใหม่ริมคลองเมื่อเช้าวันนี้ "
            "โดยมีพ่อค้าแม่ค้านำอาหารและผลไม้ท้องถิ่นมาจำหน่ายบนเรือ "
            "ตลาดจะเปิดทุกวันหยุดสุดสัปดาห์ และคาดว่าจะช่วยเพิ่มรายได้ให้กับชุมชนโดยรอบ",
        ),
        (
            "ช้างป่าเดินเข้าหมู่บ้านกลางดึก",
            "ช้างป่าตัวหนึ่งเดินเข้าหมู่บ้านกลางดึกและกินกล้วยในสวนของชาวบ้านจนหมด เจ้าหน้าที่อุทยานใช้เวลาหลายชั่วโมง"
            "ในการพามันกลับเข้าป่าอย่างปลอดภัย ไม่มีผู้ใดได้รับบาดเจ็บจากเหตุการณ์ครั้งนี้",
        ),
        "สงวนลิขสิทธิ์",
    ),
}
